/* What only CUDA's driver can tell. */
#ifndef TOW_DEVICE_CUDA_DRIVER_H
#define TOW_DEVICE_CUDA_DRIVER_H

/* The ordinal of the card that an address belongs to, which the CUDA array interface leaves out. It
 * is 0 if the driver cannot say. */
int tow_cuda_locate(const void *address);

/* The cards that the driver sees, without opening one. It is 0 if there is no driver. */
int tow_cuda_count(void);

#endif
