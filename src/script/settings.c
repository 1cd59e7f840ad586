#include "script/settings.h"

static size_t index_of(const Settings *settings, Str name) {
    for (size_t i = 0; i < settings->attributes.count; i++)
        if (str_equal(str_of(settings->attributes.items[i]->name), name)) return i;
    return NOT_FOUND;
}

bool settings_knows(const Settings *settings, const char *name) {
    return index_of(settings, str_of(name)) != NOT_FOUND;
}

const Setting *settings_get(const Settings *settings, const char *name) {
    size_t index = index_of(settings, str_of(name));
    assert(index != NOT_FOUND);
    return settings->values[index];
}

bool settings_has(const Settings *settings, const char *name) {
    const Setting *setting = settings_get(settings, name);
    return setting && setting->node;
}

const char *settings_string(const Settings *settings, const char *name) {
    const Setting *setting = settings_get(settings, name);
    return setting ? setting->filled.text.ptr : NULL;
}

int64_t settings_integer(const Settings *settings, const char *name, int64_t if_absent) {
    const Setting *setting = settings_get(settings, name);
    return setting ? setting->integer : if_absent;
}

bool settings_boolean(const Settings *settings, const char *name) {
    return settings_integer(settings, name, false);
}

size_t settings_choice(const Settings *settings, const char *name) {
    return (size_t)settings_integer(settings, name, 0);
}

Encoding settings_encoding(const Settings *settings, const char *name) {
    const Setting *setting = settings_get(settings, name);
    return setting ? setting->encoding : (Encoding){.signature = STR_BLANK};
}

static void flatten(const Setting *setting, Names *strings, Arena *arena) {
    if (!setting->is_list) LIST_PUSH(arena, *strings, setting->filled.text.ptr);
    for (size_t i = 0; i < setting->items.count; i++) flatten(&setting->items.items[i], strings, arena);
}

Names setting_strings(const Setting *setting, Arena *arena) {
    Names strings = {0};
    if (setting) flatten(setting, &strings, arena);
    return strings;
}

Names settings_strings(const Settings *settings, const char *name) {
    return setting_strings(settings_get(settings, name), settings->arena);
}

size_t settings_count(const Settings *settings, const char *name) {
    const Setting *setting = settings_get(settings, name);
    return setting ? setting->items.count : 0;
}

const Setting *settings_item(const Settings *settings, const char *name, size_t index) {
    return &settings_get(settings, name)->items.items[index];
}

bool setting_read_integer(Str text, int64_t *value) {
    Wide number;
    if (!number_read_plain(text, &number)) return false;
    number = wide_reduce(number);
    if (number.scale > 0 || !wide_rescale(&number, 0) || number.units > INT64_MAX || number.units < INT64_MIN)
        return false;
    *value = (int64_t)number.units;
    return true;
}

Status settings_one_of(const Settings *settings, const char *names, bool is_required, size_t *index,
                       Error *err) {
    const char *given = NULL, *all = "";
    *index = NOT_FOUND;
    Str rest = str_of(names);
    for (size_t i = 0; rest.len; i++) {
        const char *name = arena_copy(settings->arena, str_take_until(&rest, '|')).ptr;
        all = arena_printf(settings->arena, "%s%s%s", all, !i ? "" : rest.len ? ", " : " or ", name);
        if (!settings_has(settings, name)) continue;
        if (given)
            return settings_fail(settings, name, err, "%s and %s exclude each other; give one of them", given,
                                 name);
        given = name;
        *index = i;
    }
    return given || !is_required ? OK : settings_fail(settings, NULL, err, "one of %s is required", all);
}

void settings_locate(const Settings *settings, const char *name, Error *err) {
    const Setting *setting = name ? settings_get(settings, name) : NULL;
    if (!err->place[0])
        script_locate(settings->script,
                      setting && setting->node ? node_start(setting->node) : settings->node->span.start, err);
}
