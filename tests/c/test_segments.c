/* Values are small integers, whose arithmetic is exact in any order. The bits of other results are
 * compared with NumPy's own, in the Python tests. */
#include <math.h>

#include "ops/segment.h"
#include "trials.h"

static tow_segments draw_segments(int64_t length, bool may_overlap) {
    static const int64_t sizes[] = {2, 12, 300};
    const int64_t count = draw_length(), largest = DRAW_FROM(sizes);
    int64_t *const begins = NEW(int64_t, count), *const ends = NEW(int64_t, count);
    tow_segments segments = {begins, ends, count, 0, 0};
    for (int64_t i = 0; i < count; i++) {
        begins[i] = may_overlap ? draw(length + 1) : segments.total;
        const int64_t size = draw(largest);
        ends[i] = tow_min(length, begins[i] + size);
        segments.total += ends[i] - begins[i];
        segments.longest = tow_max(segments.longest, ends[i] - begins[i]);
    }
    return segments;
}

static double fold_plainly(tow_segment_fold fold, double so_far, double value) {
    const double results[] = {so_far + value, so_far * value, fmin(so_far, value),
                              fmax(so_far, value)};
    return results[fold];
}

static double read_result(tow_folding folding, int64_t at) {
    if (folding.of_floats) return ((const double *)folding.out)[at];
    const int64_t result = ((const int64_t *)folding.out)[at];
    const bool is_identity = result == INT64_MIN || result == INT64_MAX;
    return (double)result * (is_identity ? (double)INFINITY : 1);
}

static tow_status folds(tow_call *call) {
    static const double identities[] = {0, 1, (double)INFINITY, -(double)INFINITY};
    const bool accumulates = draw(2);
    const int64_t length = draw_length();
    const tow_segments segments = draw_segments(length, !accumulates);
    tow_folding folding = {(tow_segment_fold)draw(TOW_FOLD_COUNT), draw(2), .must_not_warn = true};
    double *const floats = NEW(double, length);
    int64_t *const integers = NEW(int64_t, length);
    for (int64_t i = 0; i < length; i++) {
        integers[i] = folding.fold == TOW_FOLD_PRODUCT ? 2 * draw(2) - 1 : draw(99) - 50;
        floats[i] = (double)integers[i];
    }
    folding.values = folding.of_floats ? (void *)floats : (void *)integers;
    folding.out = new_output(8 * (accumulates ? length : segments.count));
    TOW_TRY(
        (accumulates ? tow_segments_accumulate : tow_segments_reduce)(call, &segments, folding));
    for (int64_t i = 0; i < segments.count; i++) {
        double expected = identities[folding.fold];
        for (int64_t at = segments.begins[i]; at < segments.ends[i]; at++) {
            expected = fold_plainly(folding.fold, expected, floats[at]);
            if (accumulates) CHECK(read_result(folding, at) == expected);
        }
        if (!accumulates) CHECK(read_result(folding, i) == expected);
    }
    return TOW_OK;
}

static tow_status counts_and_packs(tow_call *call) {
    const int64_t length = draw_length();
    const tow_segments segments = draw_segments(length, true);
    uint8_t *const marks = NEW(uint8_t, length), *const packed = new_output(segments.total);
    int64_t *const counts = new_output(8 * segments.count);
    for (int64_t i = 0; i < length; i++) marks[i] = (uint8_t)draw(2);
    TOW_TRY(tow_segments_count(call, &segments, marks, counts));
    TOW_TRY(tow_segments_pack(call, &segments, marks, 1, packed));
    for (int64_t i = 0, place = 0; i < segments.count; i++) {
        int64_t expected = 0;
        for (int64_t at = segments.begins[i]; at < segments.ends[i]; at++) {
            CHECK_EQUAL(packed[place++], marks[at]);
            expected += marks[at];
        }
        CHECK_EQUAL(counts[i], expected);
    }
    return TOW_OK;
}

static bool has_rank(const double *values, int64_t count, double value, int64_t rank) {
    int64_t below = 0, equal = 0;
    for (int64_t i = 0; i < count; i++) {
        below += values[i] < value;
        equal += values[i] == value;
    }
    return below <= rank && rank < below + equal;
}

static tow_status selects(tow_call *call) {
    const int64_t length = draw_length();
    const tow_segments segments = draw_segments(length, true);
    double *const values = NEW(double, length);
    int64_t *const ranks = NEW(int64_t, segments.count);
    double (*const pairs)[2] = new_output(16 * segments.count);
    for (int64_t i = 0; i < length; i++) values[i] = draw(8) ? (double)draw(40) : (double)NAN;
    for (int64_t i = 0; i < segments.count; i++) ranks[i] = draw(segments.longest + 2) - 1;
    TOW_TRY(tow_segments_select(call, &segments, values, ranks, pairs));
    for (int64_t i = 0; i < segments.count; i++) {
        const double *const own = values + segments.begins[i];
        const int64_t count = segments.ends[i] - segments.begins[i];
        int64_t present = 0;
        for (int64_t at = 0; at < count; at++) present += !isnan(own[at]);
        if (ranks[i] < 0 || ranks[i] >= present) {
            CHECK(isnan(pairs[i][0]) && isnan(pairs[i][1]));
        } else {
            CHECK(has_rank(own, count, pairs[i][0], tow_max(ranks[i] - 1, 0)));
            CHECK(has_rank(own, count, pairs[i][1], ranks[i]));
        }
    }
    return TOW_OK;
}

static void declines_what_numpy_warns_of(void) {
    static const double values[] = {1e308, 1e308, (double)INFINITY, -(double)INFINITY, (double)NAN};
    for (int64_t begin = 0; begin < 4; begin++) {
        const int64_t end = begin + 2;
        const tow_segments pair = {&begin, &end, 1, 2, 2};
        double sum;
        tow_folding folding = {TOW_FOLD_SUM, true, values, &sum, false};
        tow_call call;
        tow_call_init(&call);
        CHECK_EQUAL(tow_segments_reduce(&call, &pair, folding), TOW_OK);
        folding.must_not_warn = true;
        CHECK_EQUAL(tow_segments_reduce(&call, &pair, folding), begin % 2 ? TOW_OK : TOW_DECLINED);
        tow_call_clear(&call);
    }
}

int main(void) {
    RUN_TRIALS(folds);
    RUN_TRIALS(counts_and_packs);
    RUN_TRIALS(selects);
    RUN(declines_what_numpy_warns_of);
    return check_report();
}
