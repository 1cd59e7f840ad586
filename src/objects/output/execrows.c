#include "objects/column_shaping.h"
#include "objects/commands.h"

static const Attribute attributes[] = {
    {.includes = command_attributes},
    {"parameters", AS_STRINGS, "The columns that a command may use as $name or $(name); by default all."},
    {0},
};

typedef struct {
    Flow flow;
    Commands commands;
    Indexes used;
} Execrows;

/* The input is read first, so that a fault in it runs no command at all. */
static Status run(Flow *self, Error *err) {
    Execrows *output = (Execrows *)self;
    Table rows;
    TRY(table_read(self->input, output->used, SIZE_MAX, &rows, err));
    self->row_count = rows.row_count;
    return commands_run(&output->commands, &rows, self->input->name, err);
}

static Status bind(const Binding *binding, Flow **flow, Error *err) {
    static const FlowClass class = {.run = run};
    const Settings *settings = binding->settings;
    Execrows *output = FLOW_NEW(Execrows, binding->task, &class, binding->name, binding->input);
    *flow = &output->flow;
    output->flow.verb = "executed";
    Indexes offered;
    TRY(commands_bind(binding, &output->commands, err));
    TRY(column_shaping_select(settings, settings_has(settings, "parameters") ? "parameters" : "columns",
                              binding->input, &offered, err));
    for (size_t i = 0; i < offered.count; i++) {
        const char *name = flow_field(binding->input, offered.items[i])->name;
        if (!commands_mention(&output->commands, name)) continue;
        flow_need(binding->input, offered.items[i]);
        schema_add(&output->commands.columns, (Field){.name = name}, settings->arena);
        LIST_PUSH(settings->arena, output->used, offered.items[i]);
    }
    return OK;
}

const ObjectType output_execrows = {
    "execrows", "Runs shell commands for each row, with its values quoted into them.", attributes, bind};
