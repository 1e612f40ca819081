/* What a query turns away, and what it says. */
#include "interop/arrow_build.h"
#include "query_samples.h"

static tow_table *table, *unused;
static tow_error error;

/* No rows, and a column of each troublesome type. */
static tow_table *new_table(ArrowDeviceType device) {
    static const char *const columns[][2] = {
        {"id", "l"},    {"huge", "L"},      {"real", "g"},     {"text", "u"},
        {"bytes", "z"}, {"millis", "tsm:"}, {"nanos", "tsn:"}, {"instant", "tsm:UTC"},
        {"twice", "l"}, {"twice", "l"},     {"nested", "+s"},  {"hollow", "w:0"},
    };
    enum { COUNT = COUNT_OF(columns) };
    struct ArrowSchema fields[COUNT], *list[COUNT];
    for (int i = 0; i < COUNT; i++) {
        fields[i] = (struct ArrowSchema){columns[i][1], columns[i][0], .release = release_schema};
        list[i] = &fields[i];
    }
    struct ArrowSchema schema = {"+s", .n_children = COUNT, .children = list,
                                 .release = release_schema};
    struct ArrowDeviceArray batch = {.device_type = device};
    tow_table *made;
    REQUIRE(tow_arrow_empty_array(&schema, &batch.array, &error) == TOW_OK);
    REQUIRE(tow_table_from_device_batch(&schema, &batch, &made, &error) == TOW_OK);
    return made;
}

static bool says(tow_status status, tow_status expected, const char *text) {
    const bool matches = status == expected && strstr(error.message, text) && !unused;
    if (!matches) fprintf(stderr, "status %d: %s\n", status, error.message);
    return matches;
}

static tow_status group(const char *key, tow_summary summary) {
    return tow_table_group_by(table, &key, 1, &summary, 1, &unused, &error);
}

static tow_status join(const char *left, const char *right) {
    return tow_table_join(table, table, &(tow_join_key){left, right}, 1, TOW_INNER_JOIN, &unused,
                          &error);
}

static const tow_summary size = {.statistic = TOW_STAT_SIZE};

static void bad_names_are_refused(void) {
    CHECK(says(group("ID", size), TOW_REFUSED, "the table has no column named \"ID\""));
    CHECK(says(group("twice", size), TOW_REFUSED, "more than one column named \"twice\""));
    CHECK(says(group(NULL, size), TOW_REFUSED, "is NULL"));
    CHECK(says(group("id", (tow_summary){TOW_STAT_SUM, NULL, NULL}), TOW_REFUSED, "is NULL"));
    CHECK(says(group("id", (tow_summary){TOW_STAT_MIN, "%s", NULL}), TOW_REFUSED, "named \"%s\""));
    CHECK(says(group("id", (tow_summary){TOW_STAT_MIN, "real", "id"}), TOW_REFUSED,
               "two columns named \"id\""));
    CHECK(says(join("ID", "id"), TOW_REFUSED, "the left table has no column named \"ID\""));
    CHECK(says(join("id", "twice"), TOW_REFUSED, "the right table has more than one"));
}

static void bad_numbers_are_refused(void) {
    const char *const key = "id";
    const tow_join_key on = {key, NULL};
    CHECK(
        says(tow_table_group_by(table, NULL, 0, NULL, 0, &unused, &error), TOW_REFUSED, "one key"));
    CHECK(says(tow_table_group_by(table, &key, 1, NULL, -1, &unused, &error), TOW_REFUSED,
               "negative"));
    CHECK(says(tow_table_join(table, table, NULL, 0, TOW_LEFT_JOIN, &unused, &error), TOW_REFUSED,
               "one key"));
    /* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): as from a later header. */
    CHECK(says(group(key, (tow_summary){TOW_STAT_LAST + 1, key, NULL}), TOW_REFUSED,
               "not a statistic"));
    CHECK(says(tow_table_join(table, table, &on, 1, TOW_OUTER_JOIN + 1, &unused, &error),
               TOW_REFUSED, "not a type of join"));
    /* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */
    CHECK_EQUAL(tow_table_group_by(table, NULL, 0, NULL, 0, &unused, NULL), TOW_REFUSED);
}

static void unreadable_columns_are_declined(void) {
    CHECK(
        says(group("nested", size), TOW_DECLINED, "column \"nested\" has the Arrow format \"+s\""));
    CHECK(says(group("hollow", size), TOW_DECLINED, "column \"hollow\""));
    CHECK(says(join("id", NULL), TOW_DECLINED, "column \"nested\""));
    CHECK(says(group("id", (tow_summary){TOW_STAT_SUM, "text", NULL}), TOW_DECLINED,
               "column \"text\""));
    CHECK(says(group("id", (tow_summary){TOW_STAT_MEAN, "nanos", NULL}), TOW_DECLINED,
               "column \"nanos\""));
}

static void keys_that_do_not_compare_are_declined(void) {
    static const char *const pairs[][2] = {{"id", "huge"},      {"id", "real"},
                                           {"id", "millis"},    {"text", "bytes"},
                                           {"millis", "nanos"}, {"millis", "instant"}};
    for (int64_t i = 0; i < COUNT_OF(pairs); i++) {
        for (int first = 0; first < 2; first++) {
            char text[64];
            snprintf(text, sizeof text, "the keys \"%s\" and \"%s\"", pairs[i][first],
                     pairs[i][!first]);
            CHECK(says(join(pairs[i][first], pairs[i][!first]), TOW_DECLINED, text));
        }
    }
}

static void a_table_on_a_device_is_declined(void) {
    tow_table_free(table);
    table = new_table(ARROW_DEVICE_CUDA);
    CHECK(says(group("id", size), TOW_DECLINED, "column \"id\" is on a device"));
    CHECK(says(join("id", NULL), TOW_DECLINED, "column \"id\" is on a device"));
}

int main(void) {
    table = new_table(ARROW_DEVICE_CPU);
    RUN(bad_names_are_refused);
    RUN(bad_numbers_are_refused);
    RUN(unreadable_columns_are_declined);
    RUN(keys_that_do_not_compare_are_declined);
    RUN(a_table_on_a_device_is_declined);
    tow_table_free(table);
    CHECK_EQUAL(tow_buffer_count(), 0);
    return check_report();
}
