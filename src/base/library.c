#include "base/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static Status load(const char *file, const char *const *names, size_t count, char *functions, Error *err) {
    void *handle = dlopen(file, RTLD_LAZY);
    if (!handle) return fail(err, "this needs a library that is not installed: %s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(handle, names[i]);
        if (!address) return fail(err, "the installed %s is too old: it lacks %s", file, names[i]);
        memcpy(functions + i * sizeof address, &address, sizeof address);
    }
    return OK;
}

Status library_load(const char *file, const char *const *names, size_t count, void *functions,
                    bool *is_loaded, Error *err) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    Status status = *is_loaded ? OK : load(file, names, count, functions, err);
    *is_loaded = status == OK;
    pthread_mutex_unlock(&lock);
    return status;
}
