#include "run/structure.h"

#include "objects/dictionary.h"
#include "run/plan.h"

const Structure structures[] = {
    {"tasklist", "TSKL", "Runs tasks in order. A run starts at the list named Main.", task_list_attributes},
    {"task", "TASK", "One flow of rows, from inputs through processes to one output.", task_attributes},
    {"parameters", "PARM", "Declares the values that a script takes from outside.", parm_attributes},
    {"dictionary", "DICT", "Describes the columns of a text file, delimited or of fixed width.",
     dictionary_attributes},
    {0},
};
