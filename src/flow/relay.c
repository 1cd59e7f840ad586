#include "flow/relay.h"

/* Larger ones would take too much memory to leave waiting. */
#define MOST_PARCEL_BYTES (2 * MIB)

typedef struct {
    bool is_waiting;
    uint64_t ticket;
    Buffer *bytes;
} Parcel;

struct Relay {
    ByteSink *sink;
    size_t worker_count;
    Buffer **gathered; /* by worker */
    Turn turn;
    pthread_mutex_t lock; /* so that no parcel is left just as the turn passes it by */
    Parcel *parcels;      /* as many as there are workers, by ticket */
};

Relay *relay_new(Task *task, ByteSink *sink) {
    const size_t count = task->session->thread_count;
    Relay *relay = ARENA_NEW(&task->arena, Relay);
    *relay = (Relay){sink, count, ARENA_ARRAY(&task->arena, Buffer *, count),
                     .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                     .parcels = ARENA_ARRAY(&task->arena, Parcel, count)};
    for (size_t i = 0; i < count; i++) {
        relay->gathered[i] = task_new_buffer(task);
        relay->parcels[i] = (Parcel){.bytes = task_new_buffer(task)};
    }
    return relay;
}

Buffer *relay_buffer(const Relay *relay, const Worker *worker) {
    return relay->gathered[worker->index];
}

static bool try_leaving(Relay *relay, const Worker *worker) {
    Parcel *parcel = &relay->parcels[worker->ticket % relay->worker_count];
    Buffer **gathered = &relay->gathered[worker->index];
    pthread_mutex_lock(&relay->lock);
    const bool is_left =
        turn_must_wait(&relay->turn, worker) && !parcel->is_waiting && (*gathered)->len <= MOST_PARCEL_BYTES;
    if (is_left) {
        Buffer *spare = parcel->bytes;
        *parcel = (Parcel){true, worker->ticket, *gathered};
        *gathered = spare;
    }
    pthread_mutex_unlock(&relay->lock);
    return is_left;
}

/* Gives the parcel that follows the ticket, or else passes the turn on. */
static Parcel *finish_ticket(Relay *relay, const Worker *worker, uint64_t ticket, Parcel *written) {
    Parcel *next = &relay->parcels[(ticket + 1) % relay->worker_count];
    pthread_mutex_lock(&relay->lock);
    if (written) written->is_waiting = false;
    if (!next->is_waiting || next->ticket != ticket + 1) {
        turn_leave_for(&relay->turn, worker, ticket);
        next = NULL;
    }
    pthread_mutex_unlock(&relay->lock);
    return next;
}

static Status write_and_empty(const Relay *relay, Buffer *bytes, Error *err) {
    TRY(sink_write(relay->sink, buffer_text(bytes), err));
    bytes->len = 0;
    return OK;
}

Status relay_send(Relay *relay, Worker *worker, bool has_more, Error *err) {
    if (!has_more && try_leaving(relay, worker)) return OK;
    TRY(turn_enter(&relay->turn, worker));
    TRY(write_and_empty(relay, relay_buffer(relay, worker), err));
    Parcel *parcel = NULL;
    for (uint64_t ticket = worker->ticket;
         !has_more && (parcel = finish_ticket(relay, worker, ticket, parcel)); ticket++)
        TRY(write_and_empty(relay, parcel->bytes, err));
    return OK;
}
