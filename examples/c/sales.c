/* Joins and groups Arrow data, with no Python. After `meson install`:
 *
 *     cc sales.c $(pkg-config --cflags --libs towpath) -o sales && ./sales
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <towpath/towpath.h>

enum { WIDTH = 2 }; /* The columns in each input. */

typedef struct column {
    const char *name;
    const char *format; /* Arrow's: "i" is int32, "g" is float64, and "u" is text. */
    const void *buffers[3];
} column;

/* A table, and the Arrow structures that describe it. It uses them until it is freed. */
typedef struct input {
    column columns[WIDTH];
    struct ArrowSchema fields[WIDTH], *field_list[WIDTH];
    struct ArrowArray arrays[WIDTH], *array_list[WIDTH];
    tow_table *table;
} input;

static tow_error error;

static void check(tow_status status) {
    if (status == TOW_OK) return;
    fprintf(stderr, "sales: %s\n", error.message);
    exit(EXIT_FAILURE);
}

/* The data here is static, so a release has nothing to free. */
static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    array->release = NULL;
}

/* Any Arrow library would export these structures for you. No value is copied. */
static void import(input *in, int64_t rows) {
    static const void *no_nulls[] = {NULL};
    for (int i = 0; i < WIDTH; i++) {
        column *const from = &in->columns[i];
        in->fields[i] = (struct ArrowSchema){
            .format = from->format, .name = from->name, .release = release_schema};
        in->arrays[i] = (struct ArrowArray){.length = rows,
                                            .n_buffers = *from->format == 'u' ? 3 : 2,
                                            .buffers = from->buffers,
                                            .release = release_array};
        in->field_list[i] = &in->fields[i];
        in->array_list[i] = &in->arrays[i];
    }
    struct ArrowSchema schema = {
        .format = "+s", .n_children = WIDTH, .children = in->field_list, .release = release_schema};
    struct ArrowArray batch = {.length = rows,
                               .n_buffers = 1,
                               .buffers = no_nulls,
                               .n_children = WIDTH,
                               .children = in->array_list,
                               .release = release_array};
    check(tow_table_from_batch(&schema, &batch, &in->table, &error));
}

static void print(const tow_table *totals) {
    struct ArrowArray batch;
    check(tow_table_to_batch(totals, 0, &batch, &error));
    const int32_t *const offsets = batch.children[0]->buffers[1];
    const char *const cities = batch.children[0]->buffers[2];
    const int64_t *const orders = batch.children[1]->buffers[1];
    const double *const revenue = batch.children[2]->buffers[1];

    printf("%-6s %6s %8s\n", tow_table_field(totals, 0)->name, tow_table_field(totals, 1)->name,
           tow_table_field(totals, 2)->name);
    for (int64_t row = 0; row < batch.length; row++)
        printf("%-6.*s %6" PRId64 " %8.2f\n", offsets[row + 1] - offsets[row],
               cities + offsets[row], orders[row], revenue[row]);
    batch.release(&batch);
}

int main(void) {
    static const int32_t sold_in[] = {1, 2, 1, 3, 2, 1};
    static const double prices[] = {9.5, 20, 4.25, 12, 7.5, 1.25};
    input sales = {.columns = {{"shop", "i", {NULL, sold_in}}, {"price", "g", {NULL, prices}}}};
    import(&sales, 6);

    static const int32_t ids[] = {1, 2, 3}, offsets[] = {0, 5, 9, 14};
    input shops = {
        .columns = {{"id", "i", {NULL, ids}}, {"city", "u", {NULL, offsets, "LeedsBathLeeds"}}}};
    import(&shops, 3);

    const tow_join_key on = {.left = "shop", .right = "id"};
    tow_table *joined;
    check(tow_table_join(sales.table, shops.table, &on, 1, TOW_INNER_JOIN, &joined, &error));

    const char *const by = "city";
    const tow_summary summaries[] = {{TOW_STAT_SIZE, NULL, "orders"},
                                     {TOW_STAT_SUM, "price", "revenue"}};
    tow_table *totals;
    check(tow_table_group_by(joined, &by, 1, summaries, 2, &totals, &error));
    print(totals);

    tow_table_free(totals);
    tow_table_free(joined);
    tow_table_free(shops.table);
    tow_table_free(sales.table);
    return EXIT_SUCCESS;
}
