#include "flow/pipeline.h"

#include "base/machine.h"

#include <sched.h>

/* A turn usually comes within the time one morsel takes, and waking a sleeping thread costs about as much. */
#define SPIN_NS 300000
#define PROGRESS_NS 100000000
/* Room for the deepest formula in the longest chain of objects. */
#define STACK_BYTES (16 * MIB)

typedef struct Pipeline {
    Flow *source;
    Morsels morsels;
    uint64_t first_ticket;

    pthread_mutex_t claim_lock;
    bool is_drained;
    pthread_t *threads;
    size_t thread_count; /* those started, which leaves out the caller's */

    pthread_mutex_t lock; /* guards sleeping, and the outcome */
    pthread_cond_t turn_passed;
    atomic_size_t sleeper_count;
    atomic_uint_fast64_t stop_ticket; /* the earliest morsel that did not end with OK */
    Status status;
    Error *err;
} Pipeline;

static void stop(Pipeline *pipeline, uint64_t ticket, Status status, const Error *err) {
    pthread_mutex_lock(&pipeline->lock);
    if (ticket < pipeline->stop_ticket) {
        pipeline->stop_ticket = ticket;
        pipeline->status = status;
        if (status == FAILED) *pipeline->err = *err;
    }
    pthread_cond_broadcast(&pipeline->turn_passed);
    pthread_mutex_unlock(&pipeline->lock);
}

static void *work(void *worker);

/* Each morsel that is likely to have another after it starts one more thread. If the system refuses it, the
 * others do its share. */
static void start_thread(Pipeline *pipeline) {
    Task *task = pipeline->source->task;
    if (pipeline->thread_count + 1 >= task->session->thread_count) return;
    Worker *worker = &task->workers[pipeline->thread_count + 1];
    worker->pipeline = pipeline;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&pipeline->threads[pipeline->thread_count], &attributes, work, worker) == 0)
        pipeline->thread_count++;
    pthread_attr_destroy(&attributes);
}

static Status claim(Pipeline *pipeline, Worker *worker, bool *found, Error *err) {
    Status status = OK;
    pthread_mutex_lock(&pipeline->claim_lock);
    *found = !pipeline->is_drained && pipeline->stop_ticket == UINT64_MAX;
    if (*found) {
        worker->ticket = pipeline->source->task->next_ticket++;
        status = pipeline->morsels.claim(pipeline->morsels.context, worker, found, err);
    }
    pipeline->is_drained = status != OK || !*found;
    const uint64_t index = worker->ticket - pipeline->first_ticket;
    const size_t known_count = pipeline->morsels.known_count;
    if (!pipeline->is_drained && (known_count ? index + 1 < known_count : index > 0)) start_thread(pipeline);
    pthread_mutex_unlock(&pipeline->claim_lock);
    return status;
}

static void report_progress(Task *task) {
    uint64_t now_ns = machine_nanoseconds();
    if (now_ns - task->progress_ns < PROGRESS_NS) return;
    task->progress_ns = now_ns;
    task->session->on_progress(task);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Pipeline *pipeline = worker->pipeline;
    Error err;
    worker->clock_ns = 0;
    flow_charge_time(pipeline->source, worker);
    for (bool found = true; found;) {
        arena_reset(&worker->arena);
        Status status = claim(pipeline, worker, &found, &err);
        if (status == OK && found)
            status = pipeline->morsels.produce(pipeline->morsels.context, worker, &err);
        if (status != OK) stop(pipeline, worker->ticket, status, &err);
        if (worker->index == 0 && pipeline->source->task->session->on_progress)
            report_progress(pipeline->source->task);
        flow_charge_time(pipeline->source, worker);
    }
    return NULL;
}

Status pipeline_run(Flow *source, Morsels morsels, Error *err) {
    Task *task = source->task;
    size_t threads_bytes = task->session->thread_count * sizeof(pthread_t);
    Pipeline pipeline = {.source = source,
                         .morsels = morsels,
                         .first_ticket = task->next_ticket,
                         .claim_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                         .threads = memory_alloc(threads_bytes),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .turn_passed = PTHREAD_COND_INITIALIZER,
                         .stop_ticket = UINT64_MAX,
                         .err = err};
    assert(!task->workers[0].pipeline);
    task->workers[0].pipeline = &pipeline;
    work(&task->workers[0]);
    for (size_t i = 0; i < pipeline.thread_count; i++) pthread_join(pipeline.threads[i], NULL);
    for (size_t i = 0; i < task->session->thread_count; i++) task->workers[i].pipeline = NULL;
    memory_free(pipeline.threads, threads_bytes);
    return pipeline.status;
}

typedef struct {
    void *context;
    ProduceNth *produce;
    uint64_t first_ticket;
    size_t count;
} Counted;

static Status claim_counted(void *context, Worker *worker, bool *found, Error *err) {
    const Counted *counted = context;
    (void)err;
    *found = worker->ticket - counted->first_ticket < counted->count;
    return OK;
}

static Status produce_counted(void *context, Worker *worker, Error *err) {
    const Counted *counted = context;
    return counted->produce(counted->context, worker, worker->ticket - counted->first_ticket, err);
}

Status pipeline_run_each(Flow *source, size_t count, ProduceNth *produce, void *context, Error *err) {
    Counted counted = {context, produce, source->task->next_ticket, count};
    return pipeline_run(source, (Morsels){claim_counted, produce_counted, &counted, count}, err);
}

static bool is_stopped(const Worker *worker) {
    return worker->pipeline->stop_ticket < worker->ticket;
}

bool turn_must_wait(Turn *turn, const Worker *worker) {
    return turn->last_ticket != worker->ticket - 1 && worker->ticket != worker->pipeline->first_ticket &&
           !is_stopped(worker);
}

Status turn_enter(Turn *turn, Worker *worker) {
    Pipeline *pipeline = worker->pipeline;
    if (turn_must_wait(turn, worker)) {
        /* Yielding while we spin lets the holder run, should it share our processor. */
        uint64_t start_ns = machine_nanoseconds();
        while (turn_must_wait(turn, worker) && machine_nanoseconds() - start_ns < SPIN_NS) sched_yield();
    }
    if (turn_must_wait(turn, worker)) {
        pthread_mutex_lock(&pipeline->lock);
        pipeline->sleeper_count++;
        while (turn_must_wait(turn, worker)) pthread_cond_wait(&pipeline->turn_passed, &pipeline->lock);
        pipeline->sleeper_count--;
        pthread_mutex_unlock(&pipeline->lock);
    }
    return is_stopped(worker) ? ENOUGH : OK;
}

void turn_leave_for(Turn *turn, const Worker *worker, uint64_t ticket) {
    Pipeline *pipeline = worker->pipeline;
    turn->last_ticket = ticket;
    if (!pipeline->sleeper_count) return;
    pthread_mutex_lock(&pipeline->lock);
    pthread_cond_broadcast(&pipeline->turn_passed);
    pthread_mutex_unlock(&pipeline->lock);
}

Status row_counter_add(RowCounter *counter, Worker *worker, size_t row_count, bool has_more,
                       uint64_t *rows_before) {
    TRY(turn_enter(&counter->turn, worker));
    *rows_before = counter->count;
    counter->count += row_count;
    turn_leave(&counter->turn, worker, has_more);
    return OK;
}
