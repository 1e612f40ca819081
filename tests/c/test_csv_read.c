#include "csv_read_reference.h"
#include "trials.h"

static int64_t append(char *text, int64_t size, const char *more) {
    while (*more) text[size++] = *more++;
    return size;
}

static tow_status fields_match_a_plain_reader(tow_call *call) {
    static const char *const fields[] = {
        "",        "NA",         "12",           "-0.5",
        "true",    "2024-02-29", "\"\"",         "5\" disk",
        "\"a,b\"", "\"1\n2\n\"", "\"a\"#\"",     "\"say \"\"hi\"\"\"",
        " lead",   "caf\u00e9",  "\"\r\n#\"x\"", "a field that is longer than thirty-two bytes",
    };
    static const char *const endings[] = {"\n",        "\n",      "\r\n",   "\n\n",
                                          "\n \t\r\n", " #,\"\n", "\n#\"\n"};
    char *const text = NEW(char, CSV_MOST_BYTES);
    int64_t size = 0;
    for (const int64_t length = draw_length(); size < tow_min(length, CSV_MOST_BYTES - 256);) {
        for (int64_t i = draw(CSV_WIDTH); i >= 0; i--)
            size = append(text, append(text, size, DRAW_FROM(fields)), i ? "," : "");
        size = append(text, size, DRAW_FROM(endings));
    }
    const tow_csv_source source = {text, 0, size - (size && draw(2)), {',', '"', '#'}, NULL};
    return check_csv(call, &source, (tow_csv_type)draw(TOW_CSV_RAW + 1));
}

static void malformed_text_declines(void) {
    static const char *const cases[][2] = {
        {"a\n\"b\n", "never closed"}, {"a\rb\n", "carriage return"},   {"1,2,3,4,5\n", "too many"},
        {"\xc0\x80\n", "UTF-8"},      {"\xf4\x90\x80\x80\n", "UTF-8"}, {"\xe2\x82", "UTF-8"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        tow_call call;
        tow_call_init(&call);
        const tow_csv_source source = {
            cases[i][0], 0, (int64_t)strlen(cases[i][0]), {',', '"', 0}, NULL};
        CHECK_EQUAL(check_csv(&call, &source, TOW_CSV_TEXT), TOW_DECLINED);
        CHECK(strstr(call.error.message, cases[i][1]));
        tow_call_clear(&call);
    }
}

static void rows_that_differ_from_their_count_decline(void) {
    static const char *const texts[] = {"1\n2\n3\n", "12345\n", "1\n2\n\"\n"};
    const tow_csv_cut cuts[] = {{0, 0}, {6, 2}};
    for (int64_t i = 0; i < COUNT_OF(texts); i++) {
        tow_call call;
        tow_call_init(&call);
        const tow_csv_source source = {texts[i], 0, 6, {',', '"', 0}, NULL};
        tow_csv_table table = {.cuts = cuts, .cut_count = 2, .width = 1};
        CHECK_EQUAL(tow_csv_read(&call, &source, &table), TOW_DECLINED);
        CHECK(strstr(call.error.message, "changed"));
        tow_call_clear(&call);
    }
}

static void numbers_round_as_strtod_does(void) {
    tow_number_syntax syntax;
    tow_number_syntax_init(&syntax, '.', 0, TOW_ROUND_NEAREST);
    trial_random = 1;
    for (int i = 0; i < 200000; i++) {
        char text[64] = "-";
        int64_t size = draw(2);
        const int64_t count = 1 + draw(26), point = draw(count + 1);
        for (int64_t j = 0; j <= count; j++)
            text[size++] = (char)(j == point ? '.' : '0' + draw(10));
        if (draw(2)) size += snprintf(text + size, 8, "e%d", (int)draw(700) - 350);
        CHECK_EQUAL(check_number(&syntax, text, size), TOW_NUMBER_REAL);
        size = snprintf(text, 32, "%lld", (long long)(draw_bits() | 1) >> draw(64));
        CHECK_EQUAL(check_number(&syntax, text, size), TOW_NUMBER_INTEGER);
    }
}

static void every_day_is_read(void) {
    int64_t days = 0;
    for (int year = 1677; year <= 2262; year++)
        for (int day = 0; day < 14 * 33; day++) {
            char text[64];
            (void)snprintf(text, sizeof text, "%d-%02d-%02dT23:59:58.123456789", year, day / 33,
                           day % 33);
            days += check_time(text, TOW_DATE_SIZE) == TOW_TIME_DAY;
            (void)check_time(text, 11 + day % 19);
        }
    CHECK_EQUAL(days, 584 * 365 + 141);
}

int main(void) {
    RUN_TRIALS(fields_match_a_plain_reader);
    RUN_CRAMPED_TRIALS(fields_match_a_plain_reader);
    RUN(malformed_text_declines);
    RUN(rows_that_differ_from_their_count_decline);
    RUN(numbers_round_as_strtod_does);
    RUN(every_day_is_read);
    return check_report();
}
