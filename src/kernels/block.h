/* The unit of work that kernels are given. */
#ifndef TOW_KERNELS_BLOCK_H
#define TOW_KERNELS_BLOCK_H

/* The most rows in one read of a column. A few blocks of any form fit the first-level cache. */
enum { TOW_BLOCK = 512 };

#endif
