/* Copies of whole arrays, within a card and between devices. */
#ifndef TOW_DEVICE_TRANSFER_H
#define TOW_DEVICE_TRANSFER_H

#include "device/work.h"
#include "ops/call.h"

/* The address of the array's items, aligned and in C order: its own, or else those of a copy that
 * lasts as scratch does. */
TOW_CHECKED tow_status tow_work_pack(tow_work *work, const tow_array *array, void **address);

/* A new array in C order on `device`, with the same items. Either side may be the CPU or any space
 * of any card, and both may be the same. */
TOW_CHECKED tow_status tow_transfer(tow_call *call, const tow_array *source, DLDevice device,
                                    tow_array **out);

#endif
