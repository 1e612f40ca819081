/* What only CUDA's driver can tell. */
#ifndef TOW_DEVICE_CUDA_DRIVER_H
#define TOW_DEVICE_CUDA_DRIVER_H

/* The ordinal of the card that an address belongs to, which the CUDA array interface leaves out. It
 * is 0 if the driver cannot say. */
int tow_cuda_locate(const void *address);

#endif
