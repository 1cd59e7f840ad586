#include "cli/progress.h"

#include "base/log.h"

#include "flow/flow.h"

#include <unistd.h>

#define QUIET_SECONDS 0.5
#define BAR_WIDTH 20

void progress_draw(const Task *task) {
    const double seconds = task_seconds(task);
    if (seconds < QUIET_SECONDS || (task->writes_stdout && isatty(STDOUT_FILENO))) return;
    const double read = (double)task->read_bytes, expected = (double)task->expected_bytes,
                 rows = (double)flows_count_rows(task, true);
    Buffer line = {0};
    if (read > 0 && read < expected) {
        int filled = (int)(read / expected * BAR_WIDTH), left = (int)(seconds * (expected - read) / read) + 1;
        buffer_printf(&line, "  [%.*s%*s] %2.0f%%  %.0f MB/s  %d:%02d left", filled, "####################",
                      BAR_WIDTH - filled, "", read / expected * 100, read / seconds / 1e6, left / 60,
                      left % 60);
    } else { /* the size is not known, or a blocking object is giving out what it has read */
        buffer_printf(&line, "  %.0f rows read, %llu written  %.0f rows/s  %d:%02d so far", rows,
                      (unsigned long long)flows_count_rows(task, false), rows / seconds, (int)seconds / 60,
                      (int)seconds % 60);
    }
    log_show_status(line.data);
    buffer_free(&line);
}
