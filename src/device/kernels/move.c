#include "device/kernels/move.h"

#include "device/dialect.h"

static inline void move_unit(char *to, const char *from) {
    switch (tow_choice(TOW_MOVE_UNIT)) {
    case 8: TOW_STORE((uint64_t *)to, TOW_LOAD((const uint64_t *)from)); break;
    case 4: TOW_STORE((uint32_t *)to, TOW_LOAD((const uint32_t *)from)); break;
    case 2: TOW_STORE((uint16_t *)to, TOW_LOAD((const uint16_t *)from)); break;
    default: TOW_STORE(to, TOW_LOAD(from));
    }
}

TOW_KERNEL(move, tow_move_arguments) {
    for (int64_t unit = tow_grid_index(); unit < arguments->units; unit += tow_grid_count()) {
        int64_t rest = unit, to = 0, from = 0;
        for (int i = 0; i < arguments->axis_count; i++) {
            const tow_move_axis axis = arguments->axes[i];
            /* Division is slow on a GPU, and the last axis needs none. */
            const int64_t slower = i + 1 < arguments->axis_count ? rest / axis.length : 0;
            const int64_t index = rest - slower * axis.length;
            to += index * axis.to_stride;
            from += index * axis.from_stride;
            rest = slower;
        }
        move_unit(arguments->to + to, arguments->from + from);
    }
}
