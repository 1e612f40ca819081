/* A team's members take the items of a part in turn, and merge what they have in a tree. Members
 * lie side by side if a line's items do. Otherwise neighbouring threads take neighbouring lines, so
 * a warp's loads are contiguous either way. A team of one takes its items strictly in order. */
#include "device/kernels/fold.h"

TOW_INLINE bool seeks_place(void) {
    return tow_choice(TOW_FOLD_GOAL) != TOW_FOLD_TOTAL;
}

/* A candidate is a rank and a place. The highest rank wins, and NaN has it. */
TOW_INLINE tow_number candidate_of(tow_number loaded, tow_dtype dtype, int64_t place) {
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t rank = tow_number_cast(loaded, dtype, TOW_U64).u64;
    if (tow_dtype_is_signed(dtype)) rank ^= sign;
    if (tow_dtype_is_float(dtype)) {
        const tow_number real = tow_number_cast(loaded, dtype, TOW_F64);
        const uint64_t size = real.u64 & ~sign, infinity = UINT64_C(0x7ff) << 52;
        if (size > infinity) return tow_number_of(UINT64_MAX, (uint64_t)place);
        rank = real.u64 & sign ? sign - size : sign + size;
    }
    const bool seeks_least = tow_choice(TOW_CHOSEN_FUNCTION) == TOW_FN_MINIMUM;
    return tow_number_of(seeks_least ? ~rank : rank, (uint64_t)place);
}

TOW_INLINE tow_number prepare(tow_number loaded, int64_t place) {
    const tow_dtype dtype = tow_form_dtype(tow_choice(TOW_FOLD_FORM));
    if (tow_choice(TOW_FOLD_GOAL) == TOW_FOLD_PLACE) return candidate_of(loaded, dtype, place);
    return tow_number_cast(loaded, dtype, tow_chosen_loop());
}

TOW_INLINE tow_number merge(tow_number a, tow_number b) {
    if (!seeks_place()) return tow_number_combine(a, b);
    const bool wins =
        a.words.low == b.words.low ? a.words.high < b.words.high : a.words.low > b.words.low;
    return tow_number_of(wins ? a.words.low : b.words.low, wins ? a.words.high : b.words.high);
}

/* Takes every team's worth of items from `first` into `start`, which may be NULL. */
TOW_INLINE tow_number fold_own(const tow_fold_arguments *arguments, const char *line, int64_t first,
                               int64_t end, const char *start) {
    const int axes = tow_axes_count(tow_choice(TOW_FOLD_AXES), arguments->folded_axes);
    const int64_t step = arguments->team;
    tow_number total = start ? tow_number_load(start, tow_chosen_loop()) : tow_number_of(0, 0);
    bool is_begun = start != 0;
    for (int64_t next = first; next < end; next += TOW_FOLD_BATCH * step) {
        tow_number batch[TOW_FOLD_BATCH];
        TOW_UNROLL
        for (int i = 0; i < TOW_FOLD_BATCH; i++) {
            if (next + i * step >= end) continue;
            const tow_offsets at = tow_axes_locate(arguments->axes, axes, next + i * step);
            batch[i] = tow_number_load(line + at.of[TOW_FOLD_INPUT], tow_choice(TOW_FOLD_FORM));
        }
        TOW_UNROLL
        for (int i = 0; i < TOW_FOLD_BATCH; i++) {
            if (next + i * step >= end) continue;
            const tow_number number = prepare(batch[i], next + i * step);
            total = i > 0 || is_begun ? merge(total, number) : number;
        }
        is_begun = true;
    }
    return total;
}

/* The first member gets the result of the `active` ones, which are those that had an item. */
TOW_INLINE tow_number fold_team(const tow_fold_arguments *arguments, tow_number total, int member,
                                int64_t active) {
    TOW_SHARED(tow_number, given, TOW_MOST_THREADS);
    const int thread = tow_thread_index();
    for (int half = arguments->team / 2; half > 0; half /= 2) {
        const int partner = thread + half * arguments->apart;
        const bool takes = member < half && member + half < active;
        tow_number other = total;
        if (half * arguments->apart < TOW_WARP) {
            other = tow_number_of_lane(total, tow_dtype_width(tow_chosen_loop()), partner);
        } else {
            /* A thread gives only once, so one barrier is enough. */
            if (member >= half && member < 2 * half) TOW_STORE(&given[thread], total);
            tow_barrier();
            if (takes) other = TOW_LOAD(&given[partner]);
        }
        if (takes) total = merge(total, other);
    }
    return total;
}

TOW_KERNEL(fold, tow_fold_arguments) {
    const int thread = tow_thread_index(), team = arguments->team, apart = arguments->apart;
    const int member = thread / apart % team, seat = thread % apart + thread / apart / team * apart;
    const int32_t block = (int32_t)tow_block_index(), part = block % arguments->parts;
    const int64_t line = (int64_t)(block / arguments->parts) * (tow_thread_count() / team) + seat;
    const bool is_needed = line < arguments->lines, is_final = arguments->parts == 1;
    const int64_t first = part * arguments->share;
    const int64_t end = is_needed ? tow_min(first + arguments->share, arguments->length) : first;

    const tow_offsets at = tow_axes_locate(arguments->axes + arguments->folded_axes,
                                           arguments->kept_axes, is_needed ? line : 0);
    char *const result = arguments->results + at.of[TOW_FOLD_RESULTS];
    const bool leads = is_needed && member == 0;
    tow_number total = fold_own(arguments, arguments->input + at.of[TOW_FOLD_INPUT], first + member,
                                end, leads && is_final && !seeks_place() ? result : 0);
    total = fold_team(arguments, total, member, end - first);
    if (!leads) return;

    const tow_dtype loop = tow_chosen_loop();
    if (!is_final) {
        const int64_t place = part * arguments->lines + line;
        tow_number_store(arguments->partials + place * tow_dtype_width(loop), loop, total);
    } else if (seeks_place()) {
        TOW_STORE((uint64_t *)result, total.words.high);
    } else {
        tow_number_store(result, loop, total);
    }
}
