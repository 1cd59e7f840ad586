#include "cli/progress.h"

#include "base/log.h"
#include "base/machine.h"
#include "flow/flow.h"

#include <unistd.h>

#define QUIET_SECONDS 0.5
#define BAR_WIDTH 20

static uint64_t rows_so_far(const Task *task, bool of_inputs) {
    uint64_t rows = 0;
    for (size_t i = 0; i < task->flows.count; i++) {
        const Flow *flow = task->flows.items[i];
        if (flow->verb && (flow->input == NULL) == of_inputs) rows += flow->row_count;
    }
    return rows;
}

void progress_draw(const Task *task) {
    const double seconds = (double)(machine_nanoseconds() - task->start_ns) / 1e9;
    if (seconds < QUIET_SECONDS || (task->writes_stdout && isatty(STDOUT_FILENO))) return;
    const double read = (double)task->read_bytes, expected = (double)task->expected_bytes,
                 rows = (double)rows_so_far(task, true);
    Buffer line = {0};
    if (read > 0 && read < expected) {
        int filled = (int)(read / expected * BAR_WIDTH), left = (int)(seconds * (expected - read) / read) + 1;
        buffer_printf(&line, "  [%.*s%*s] %2.0f%%  %.0f MB/s  %d:%02d left", filled, "####################",
                      BAR_WIDTH - filled, "", read / expected * 100, read / seconds / 1e6, left / 60,
                      left % 60);
    } else { /* the size is not known, or a blocking object is giving out what it has read */
        buffer_printf(&line, "  %.0f rows read, %llu written  %.0f rows/s  %d:%02d so far", rows,
                      (unsigned long long)rows_so_far(task, false), rows / seconds, (int)seconds / 60,
                      (int)seconds % 60);
    }
    log_show_status(line.data);
    buffer_free(&line);
}
