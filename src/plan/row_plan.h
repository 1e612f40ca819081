/* Runs a plan: what a function of one value or one row computes, as a list of typed instructions.
 *
 * Each instruction fills the register of its own number, for a block of rows at a time. There are
 * no jumps. An instruction has a mask instead, and its result means something, and can fault, only
 * in the rows that the mask marks. So whoever writes a plan must mask an instruction at least as
 * narrowly as those that made its operands. One fault declines the whole call. */
#ifndef TOW_PLAN_ROW_PLAN_H
#define TOW_PLAN_ROW_PLAN_H

#include "kernels/foreign_loop.h"
#include "ops/take_text.h"
#include "ops/text_rows.h"

enum { TOW_ROW_OPERANDS = 3, TOW_EVERY_ROW = -1 };

/* How many bytes past each string in a register or a table can be read. */
enum { TOW_ROW_SLACK = 32 };

/* The letters in an operation's signature. */
typedef enum tow_row_type {
    TOW_ROW_BOOL = 'b',
    TOW_ROW_INT = 'i',
    TOW_ROW_FLOAT = 'f',
    TOW_ROW_TEXT = 't', /* Valid UTF-8. */
} tow_row_type;

typedef struct tow_row_step tow_row_step;

typedef struct tow_row_operation {
    const char *name;
    const char *signature; /* The type of the result, and then of each operand. */
    tow_status (*run)(const tow_row_step *step);
    char column; /* The type of the column that it reads, or 0. */
    char table;  /* The type of the items in its table, or 0. Bools are held as integers. */
    bool has_ufunc;
    bool is_constant; /* It runs once on each thread. */
} tow_row_operation;

/* At least one item. */
typedef struct tow_row_table {
    union {
        const int64_t *ints;
        const double *floats;
        const tow_span *texts;
    };
    int64_t count;
} tow_row_table;

/* The inner loop of one of NumPy's functions from a double to a double. */
typedef struct tow_row_ufunc {
    tow_foreign_loop *loop;
    void *data;
} tow_row_ufunc;

typedef struct tow_row_instruction {
    const tow_row_operation *operation;
    int mask; /* An earlier register of bools, or TOW_EVERY_ROW. */
    int operands[TOW_ROW_OPERANDS];
    int option;
    tow_column column; /* Its nulls are ignored. */
    tow_row_table table;
    tow_row_ufunc ufunc;
    const char *fault; /* The reason to give for declining. */
} tow_row_instruction;

typedef struct tow_row_output {
    int source;   /* A register. */
    int mask;     /* For text, whose other rows are null. */
    void *values; /* The caller's memory, with a byte for each bool and eight for each number. */
    tow_text text;
} tow_row_output;

typedef struct tow_row_plan {
    const tow_row_instruction *instructions;
    int64_t instruction_count;
    tow_row_output *outputs;
    int64_t output_count;
} tow_row_plan;

/* NULL if there is none. */
const tow_row_operation *tow_row_operation_find(const char *name);

/* The type of a register, or 0 unless it is among the first `count`. */
char tow_row_type_of(const tow_row_instruction *instructions, int64_t count, int number);

/* Declines a plan whose types do not match. Every column has `rows` rows. */
TOW_CHECKED tow_status tow_row_plan_run(tow_call *call, tow_row_plan plan, int64_t rows);

#endif
