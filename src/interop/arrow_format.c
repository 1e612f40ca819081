#include "interop/arrow_format.h"

static const char *const number_formats[TOW_DTYPES] = {
    [TOW_I8] = "c",  [TOW_I16] = "s", [TOW_I32] = "i", [TOW_I64] = "l",
    [TOW_U8] = "C",  [TOW_U16] = "S", [TOW_U32] = "I", [TOW_U64] = "L",
    [TOW_F16] = "e", [TOW_F32] = "f", [TOW_F64] = "g", [TOW_BOOL] = "b",
};

/* The formats that take no parameter, besides the numbers. The last two are Polars' own, for its
 * integers of 128 bits. */
static const struct {
    char text[8];
    tow_layout layout;
    int width;
} plain_formats[] = {
    {"u", TOW_LAYOUT_BYTES, 4},        {"U", TOW_LAYOUT_BYTES, 8},
    {"z", TOW_LAYOUT_BYTES, 4},        {"Z", TOW_LAYOUT_BYTES, 8},
    {"vu", TOW_LAYOUT_VIEWS, 16},      {"vz", TOW_LAYOUT_VIEWS, 16},
    {"+s", TOW_LAYOUT_STRUCT, 0},      {"+m", TOW_LAYOUT_LIST, 4},
    {"+l", TOW_LAYOUT_LIST, 4},        {"+L", TOW_LAYOUT_LIST, 8},
    {"+vl", TOW_LAYOUT_LIST_VIEWS, 4}, {"+vL", TOW_LAYOUT_LIST_VIEWS, 8},
    {"+r", TOW_LAYOUT_RUNS, 0},        {"n", TOW_LAYOUT_NULL, 0},
    {"tdD", TOW_LAYOUT_FIXED, 4},      {"tdm", TOW_LAYOUT_FIXED, 8},
    {"tts", TOW_LAYOUT_FIXED, 4},      {"ttm", TOW_LAYOUT_FIXED, 4},
    {"ttu", TOW_LAYOUT_FIXED, 8},      {"ttn", TOW_LAYOUT_FIXED, 8},
    {"tDs", TOW_LAYOUT_FIXED, 8},      {"tDm", TOW_LAYOUT_FIXED, 8},
    {"tDu", TOW_LAYOUT_FIXED, 8},      {"tDn", TOW_LAYOUT_FIXED, 8},
    {"tiM", TOW_LAYOUT_FIXED, 4},      {"tiD", TOW_LAYOUT_FIXED, 8},
    {"tin", TOW_LAYOUT_FIXED, 16},     {"_pli128", TOW_LAYOUT_FIXED, 16},
    {"_plu128", TOW_LAYOUT_FIXED, 16},
};

static tow_format describe(tow_layout layout, int64_t width) {
    static const int buffers[] = {
        [TOW_LAYOUT_NULL] = 0,         [TOW_LAYOUT_BITS] = 2,        [TOW_LAYOUT_FIXED] = 2,
        [TOW_LAYOUT_BYTES] = 3,        [TOW_LAYOUT_VIEWS] = 3,       [TOW_LAYOUT_LIST] = 2,
        [TOW_LAYOUT_LIST_VIEWS] = 3,   [TOW_LAYOUT_FIXED_LIST] = 1,  [TOW_LAYOUT_STRUCT] = 1,
        [TOW_LAYOUT_SPARSE_UNION] = 1, [TOW_LAYOUT_DENSE_UNION] = 2, [TOW_LAYOUT_RUNS] = 0,
    };
    static const int children[] = {
        [TOW_LAYOUT_LIST] = 1,    [TOW_LAYOUT_LIST_VIEWS] = 1, [TOW_LAYOUT_FIXED_LIST] = 1,
        [TOW_LAYOUT_STRUCT] = -1, [TOW_LAYOUT_RUNS] = 2,
    };
    return (tow_format){layout, width, TOW_ANY_DTYPE, buffers[layout], children[layout]};
}

/* Steps over `prefix`, if the text starts with it. */
static bool skip(const char **text, const char *prefix) {
    const size_t length = strlen(prefix);
    if (strncmp(*text, prefix, length) != 0) return false;
    *text += length;
    return true;
}

/* Steps over a number. -1 if there is none, or if it is above INT32_MAX. */
static int64_t read_number(const char **text) {
    const char *const start = *text;
    int64_t number = 0;
    while (**text >= '0' && **text <= '9' && number <= INT32_MAX)
        number = number * 10 + (*(*text)++ - '0');
    return *text == start || number > INT32_MAX ? -1 : number;
}

static bool parse_sized(const char *text, tow_layout layout, tow_format *out) {
    *out = describe(layout, read_number(&text));
    return out->width >= 0 && !*text;
}

/* The precision, the scale, and perhaps the bits. */
static bool parse_decimal(const char *text, tow_format *out) {
    const int64_t precision = read_number(&text);
    if (!(skip(&text, ",-") || skip(&text, ",")) || read_number(&text) < 0) return false;
    const int64_t bits = skip(&text, ",") ? read_number(&text) : 128;
    *out = describe(TOW_LAYOUT_FIXED, bits / 8);
    if (*text || precision < 1) return false;
    switch (bits) {
    case 32: return precision <= 9;
    case 64: return precision <= 18;
    case 128: return precision <= 38;
    case 256: return precision <= 76;
    default: return false;
    }
}

/* Returns how many the list has, or -1 unless they are distinct and in range. */
static int read_type_ids(const char *text, int8_t children[TOW_TYPE_IDS]) {
    memset(children, -1, TOW_TYPE_IDS);
    int count = 0;
    for (; *text; count++) {
        if (count > 0 && !skip(&text, ",")) return -1;
        const int64_t id = read_number(&text);
        if (id < 0 || id >= TOW_TYPE_IDS || children[id] >= 0) return -1;
        children[id] = (int8_t)count;
    }
    return count;
}

static bool parse_union(const char *text, tow_format format, tow_format *out) {
    int8_t children[TOW_TYPE_IDS];
    format.children = read_type_ids(text, children);
    *out = format;
    return format.children >= 0;
}

static bool parse_parameters(const char *text, tow_format *out) {
    if (skip(&text, "w:")) return parse_sized(text, TOW_LAYOUT_FIXED, out);
    if (skip(&text, "+w:")) return parse_sized(text, TOW_LAYOUT_FIXED_LIST, out);
    if (skip(&text, "d:")) return parse_decimal(text, out);
    if (skip(&text, "+us:")) return parse_union(text, describe(TOW_LAYOUT_SPARSE_UNION, 0), out);
    if (skip(&text, "+ud:")) return parse_union(text, describe(TOW_LAYOUT_DENSE_UNION, 4), out);
    *out = describe(TOW_LAYOUT_FIXED, 8); /* A timestamp, whose zone may be any text. */
    return skip(&text, "tss:") || skip(&text, "tsm:") || skip(&text, "tsu:") || skip(&text, "tsn:");
}

bool tow_format_parse(const char *text, tow_format *out) {
    for (tow_dtype dtype = TOW_I8; dtype <= TOW_C128; dtype++) {
        if (!number_formats[dtype] || text[0] != *number_formats[dtype] || text[1]) continue;
        *out = dtype == TOW_BOOL ? describe(TOW_LAYOUT_BITS, 0)
                                 : describe(TOW_LAYOUT_FIXED, tow_dtype_width(dtype));
        out->dtype = dtype;
        return true;
    }
    for (size_t i = 0; i < sizeof plain_formats / sizeof *plain_formats; i++) {
        if (text[0] != plain_formats[i].text[0] || strcmp(text, plain_formats[i].text) != 0)
            continue;
        *out = describe(plain_formats[i].layout, plain_formats[i].width);
        return true;
    }
    return parse_parameters(text, out);
}

tow_format tow_format_of(const struct ArrowSchema *field) {
    tow_format format = {0};
    tow_format_parse(field->format, &format);
    return format;
}

const char *tow_format_for(tow_dtype dtype) {
    return number_formats[dtype];
}

void tow_format_type_ids(const char *text, int8_t children[TOW_TYPE_IDS]) {
    read_type_ids(text + strlen("+us:"), children);
}

/* Metadata is a count of pairs, and then each key and value after its size. All are 32 bits. */

int64_t tow_metadata_size(const char *metadata) {
    if (!metadata) return 0;
    const int64_t pairs = tow_arrow_integer(metadata, 4, 0);
    if (pairs < 0 || pairs > INT32_MAX / 8) return -1;
    int64_t total = 4;
    for (int64_t i = 0; i < 2 * pairs; i++) {
        const int64_t size = tow_arrow_integer(metadata + total, 4, 0);
        total += 4 + size;
        if (size < 0 || total > INT32_MAX) return -1;
    }
    return total;
}

tow_metadata_reader tow_metadata_open(const char *metadata) {
    if (!metadata) return (tow_metadata_reader){0};
    return (tow_metadata_reader){metadata + 4, tow_arrow_integer(metadata, 4, 0)};
}

static tow_metadata_text read_text(tow_metadata_reader *reader) {
    const tow_metadata_text text = {reader->next + 4, tow_arrow_integer(reader->next, 4, 0)};
    reader->next = text.bytes + text.size;
    return text;
}

bool tow_metadata_next(tow_metadata_reader *reader, tow_metadata_text *key,
                       tow_metadata_text *value) {
    if (reader->pairs == 0) return false;
    reader->pairs--;
    *key = read_text(reader);
    *value = read_text(reader);
    return true;
}

bool tow_arrow_is_extension(const struct ArrowSchema *field) {
    static const char mark[] = "ARROW:extension:name";
    tow_metadata_reader reader = tow_metadata_open(field->metadata);
    for (tow_metadata_text key, value; tow_metadata_next(&reader, &key, &value);)
        if (key.size == sizeof mark - 1 && memcmp(key.bytes, mark, sizeof mark - 1) == 0)
            return true;
    return false;
}
