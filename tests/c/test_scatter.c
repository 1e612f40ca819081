#include "ops/scatter.h"
#include "samples.h"

/* Rows that share a place have the same item, so that it does not matter which is kept. */
static tow_status scatter_trial(tow_call *call) {
    static const int64_t widths[] = {1, 2, 4, 8};
    const int64_t length = draw_length(), size = 1 + draw(2 * length + 1);
    tow_codes places = draw_codes(length, size);
    places.size -= draw(2);

    int64_t stride;
    const int64_t width = DRAW_FROM(widths);
    char *const first = new_strided(length, width, &stride);
    char *const out = new_output(places.size * width);
    char *const expected = new_output(places.size * width);
    for (int64_t row = 0; row < length; row++) {
        const int64_t place = code_at(&places, row);
        const uint64_t item = (uint64_t)place * UINT64_C(0x0101010101010101) + 1;
        memcpy(first + row * stride, &item, (size_t)width);
        if (place >= 0 && place < places.size)
            memcpy(expected + place * width, &item, (size_t)width);
    }
    TOW_TRY(tow_scatter(call, (tow_items){first, stride, width}, &places, out));
    CHECK(memcmp(out, expected, (size_t)(places.size * width)) == 0);
    return TOW_OK;
}

int main(void) {
    RUN_TRIALS(scatter_trial);
    return check_report();
}
