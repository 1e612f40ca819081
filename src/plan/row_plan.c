/* Each thread has its own registers, and takes its pieces through the whole plan a block at a time.
 * Numbers go straight to their place. Text is gathered for each piece, and joined at the end. */
#include "plan/row_step.h"

enum { FIRST_ROOM = 1 << 16 };

typedef struct machine {
    _Alignas(64) tow_row_register *registers;
    tow_row_heap heap;
    bool has_constants;
} machine;

/* What one piece has made of one output of text. */
typedef struct part {
    _Alignas(64) tow_buffer *bytes;
    int64_t size, start, nulls;
} part;

typedef struct plan_job {
    tow_row_plan plan;
    machine *machines;
    part *parts;         /* For each piece, for each output. */
    const char **faults; /* For each piece. */
    uint8_t every_row[TOW_BLOCK];
} plan_job;

const tow_row_operation *tow_row_operation_find(const char *name) {
    static const tow_row_operation *const lists[] = {
        tow_row_basics,   tow_row_integers, tow_row_floats,
        tow_row_searches, tow_row_edits,    tow_row_formats,
    };
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const tow_row_operation *operation = lists[i]; operation->name; operation++)
            if (strcmp(operation->name, name) == 0) return operation;
    return NULL;
}

char tow_row_type_of(const tow_row_instruction *instructions, int64_t count, int number) {
    if (number < 0 || number >= count) return 0;
    return instructions[number].operation->signature[0];
}

static bool is_mask(tow_row_plan plan, int64_t count, int number) {
    return number == TOW_EVERY_ROW ||
           tow_row_type_of(plan.instructions, count, number) == TOW_ROW_BOOL;
}

static bool types_match(tow_row_plan plan) {
    bool match = true;
    for (int64_t i = 0; i < plan.instruction_count; i++) {
        const tow_row_instruction *const instruction = &plan.instructions[i];
        const char *const types = instruction->operation->signature + 1;
        match &= is_mask(plan, i, instruction->mask);
        for (int j = 0; types[j]; j++)
            match &= tow_row_type_of(plan.instructions, i, instruction->operands[j]) == types[j];
    }
    for (int64_t i = 0; i < plan.output_count; i++)
        match &=
            tow_row_type_of(plan.instructions, plan.instruction_count, plan.outputs[i].source) &&
            is_mask(plan, plan.instruction_count, plan.outputs[i].mask);
    return match;
}

static char type_of_output(tow_row_plan plan, int64_t number) {
    return tow_row_type_of(plan.instructions, plan.instruction_count, plan.outputs[number].source);
}

bool tow_row_heap_grow(tow_row_heap *heap, int64_t size) {
    if (heap->lacks_memory) return false;
    tow_buffer *const buffer = tow_buffer_new(2 * tow_max(size, heap->room) + FIRST_ROOM);
    heap->lacks_memory = !buffer;
    if (!buffer) return false;
    heap->buffers[heap->count++] = buffer;
    heap->used = 0;
    heap->room = buffer->size;
    return true;
}

static void clear_heap(tow_row_heap *heap) {
    while (heap->count) tow_buffer_release(heap->buffers[--heap->count]);
}

static const uint8_t *rows_of(const plan_job *job, const machine *self, int mask) {
    return mask == TOW_EVERY_ROW ? job->every_row : self->registers[mask].b;
}

static tow_status run_block(const plan_job *job, machine *self, tow_piece piece, int64_t row) {
    tow_row_register *const registers = self->registers;
    self->heap.used = 0;
    for (int64_t i = 0; i < job->plan.instruction_count; i++) {
        const tow_row_instruction *const instruction = &job->plan.instructions[i];
        const bool is_constant = instruction->operation->is_constant;
        const tow_row_step step = {
            .instruction = instruction,
            .row = row,
            .count = is_constant ? TOW_BLOCK : tow_block_rows(piece, row),
            .active = rows_of(job, self, instruction->mask),
            .out = &registers[i],
            .a = &registers[instruction->operands[0]],
            .b = &registers[instruction->operands[1]],
            .c = &registers[instruction->operands[2]],
            .table = instruction->table,
            .option = instruction->option,
            .heap = &self->heap,
        };
        if (is_constant ? self->has_constants : !memchr(step.active, 1, (size_t)step.count))
            continue;
        if (instruction->operation->run(&step) == TOW_OK) continue;
        if (self->heap.lacks_memory) return TOW_NO_MEMORY;
        job->faults[piece.index] = instruction->fault;
        return TOW_DECLINED;
    }
    self->has_constants = true;
    return TOW_OK;
}

/* Makes room for one block's bytes, and guesses that the blocks to come are like it. */
static tow_status make_room(part *self, int64_t size, int64_t blocks_left) {
    if (self->bytes && size <= self->bytes->size - self->size) return TOW_OK;
    const int64_t guess = tow_min(size, FIRST_ROOM) * blocks_left;
    tow_buffer *const bytes = tow_buffer_new(2 * self->size + size + guess + guess / 4);
    if (!bytes) return TOW_NO_MEMORY;
    if (self->bytes) memcpy(bytes->data, self->bytes->data, (size_t)self->size);
    tow_buffer_release(self->bytes);
    self->bytes = bytes;
    return TOW_OK;
}

/* The offsets count from the start of the piece, until the parts are joined. */
static tow_status write_text(part *self, tow_text text, const tow_span *strings,
                             const uint8_t *valid, tow_piece piece, int64_t row) {
    const int64_t count = tow_block_rows(piece, row);
    int64_t size = 0, nulls = 0;
    for (int64_t i = 0; i < count; i++) {
        size += strings[i].size & -(int64_t)valid[i];
        nulls += !valid[i];
    }
    TOW_TRY(make_room(self, size + TOW_ROW_SLACK, (piece.end - row) / TOW_BLOCK));
    uint8_t *const bytes = self->bytes->data, *end = bytes + self->size;
    for (int64_t i = 0; i < count; i++) {
        if (valid[i]) end = tow_row_put(end, strings[i]);
        text.offsets[row + i + 1] = end - bytes;
    }
    memset(text.validity + row / 8, 0xff, (size_t)tow_divide_up(count, 8));
    for (int64_t i = 0; nulls && i < count; i++)
        text.validity[(row + i) / 8] ^= (uint8_t)(!valid[i] << i % 8);
    self->size += size;
    self->nulls += nulls;
    return TOW_OK;
}

static tow_status run_piece(void *context, tow_piece piece) {
    const plan_job *const job = context;
    const tow_row_plan plan = job->plan;
    machine *const self = &job->machines[piece.thread];
    for (int64_t row = piece.begin; row < piece.end; row += TOW_BLOCK) {
        TOW_TRY(run_block(job, self, piece, row));
        for (int64_t i = 0; i < plan.output_count; i++) {
            const tow_row_output *const output = &plan.outputs[i];
            const tow_row_register *const source = &self->registers[output->source];
            const char type = type_of_output(plan, i);
            const int64_t width = type == TOW_ROW_BOOL ? 1 : 8;
            if (type == TOW_ROW_TEXT)
                TOW_TRY(write_text(&job->parts[piece.index * plan.output_count + i], output->text,
                                   source->t, rows_of(job, self, output->mask), piece, row));
            else
                memcpy((char *)output->values + row * width, source,
                       (size_t)(tow_block_rows(piece, row) * width));
        }
    }
    return TOW_OK;
}

static tow_status join_piece(void *context, tow_piece piece) {
    const plan_job *const job = context;
    for (int64_t i = 0; i < job->plan.output_count; i++) {
        part *const self = &job->parts[piece.index * job->plan.output_count + i];
        const tow_text text = job->plan.outputs[i].text;
        const int64_t start = self->start;
        if (!self->bytes) continue;
        memcpy(text.bytes + start, self->bytes->data, (size_t)self->size);
        for (int64_t row = piece.begin; row < piece.end; row++) text.offsets[row + 1] += start;
        tow_buffer_release(self->bytes);
        self->bytes = NULL;
    }
    return TOW_OK;
}

static tow_status run_and_join(tow_call *call, plan_job *job, int64_t rows, int64_t pieces) {
    const tow_status status = tow_for_rows(call, rows, run_piece, job);
    for (int64_t i = 0; status == TOW_DECLINED && i < pieces; i++)
        if (job->faults[i]) return tow_decline_as(call, TOW_FOR_FUNCTION, job->faults[i]);
    TOW_TRY(status);
    bool has_text = false;
    for (int64_t i = 0; i < job->plan.output_count; i++) {
        if (type_of_output(job->plan, i) != TOW_ROW_TEXT) continue;
        tow_text *const text = &job->plan.outputs[i].text;
        int64_t size = 0;
        for (int64_t piece = 0; piece < pieces; piece++) {
            part *const self = &job->parts[piece * job->plan.output_count + i];
            self->start = size;
            size += self->size;
            text->null_count += self->nulls;
        }
        TOW_TRY(TOW_ALLOCATE(call, text->bytes, size));
        if (!text->null_count) text->validity = NULL;
        has_text = true;
    }
    return has_text ? tow_for_rows(call, rows, join_piece, job) : TOW_OK;
}

static tow_status prepare(tow_call *call, plan_job *job, int64_t rows, int64_t pieces) {
    const tow_row_plan plan = job->plan;
    memset(job->every_row, 1, sizeof job->every_row);
    TOW_TRY(TOW_ALLOCATE(call, job->faults, pieces));
    memset((void *)job->faults, 0, (size_t)pieces * sizeof *job->faults);
    TOW_TRY(TOW_ALLOCATE(call, job->parts, pieces * plan.output_count));
    memset(job->parts, 0, (size_t)(pieces * plan.output_count) * sizeof *job->parts);
    TOW_TRY(TOW_ALLOCATE(call, job->machines, call->caller.threads));
    for (int i = 0; i < call->caller.threads; i++) {
        machine *const self = &job->machines[i];
        *self = (machine){0};
        TOW_TRY(TOW_ALLOCATE(call, self->registers, plan.instruction_count));
        memset(self->registers, 0, (size_t)plan.instruction_count * sizeof *self->registers);
    }
    for (int64_t i = 0; i < plan.output_count; i++) {
        tow_text *const text = &plan.outputs[i].text;
        *text = (tow_text){0};
        if (type_of_output(plan, i) != TOW_ROW_TEXT) continue;
        TOW_TRY(TOW_ALLOCATE(call, text->offsets, rows + 1));
        TOW_TRY(TOW_ALLOCATE(call, text->validity, tow_divide_up(rows, 8)));
        text->offsets[0] = 0;
    }
    return TOW_OK;
}

tow_status tow_row_plan_run(tow_call *call, tow_row_plan plan, int64_t rows) {
    if (!types_match(plan))
        return tow_decline_as(call, TOW_FOR_FUNCTION, "an unexpected plan, whose types differ");
    const int64_t pieces = tow_divide_up(rows, call->step);
    plan_job job = {.plan = plan};
    TOW_TRY(prepare(call, &job, rows, pieces));
    const tow_status status = run_and_join(call, &job, rows, pieces);
    for (int i = 0; i < call->caller.threads; i++) clear_heap(&job.machines[i].heap);
    for (int64_t i = 0; i < pieces * plan.output_count; i++) tow_buffer_release(job.parts[i].bytes);
    return status;
}
