/* Tells AddressSanitizer which of our own bytes are out of bounds. Other builds do nothing. */
#ifndef TOW_MEMORY_POISON_H
#define TOW_MEMORY_POISON_H

#include <stddef.h>

#ifdef __SANITIZE_ADDRESS__
#define TOW_POISONS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TOW_POISONS
#endif
#endif

#ifdef TOW_POISONS
#include <sanitizer/asan_interface.h>
#define TOW_POISON(start, size) __asan_poison_memory_region(start, (size_t)(size))
#define TOW_UNPOISON(start, size) __asan_unpoison_memory_region(start, (size_t)(size))
#else
#define TOW_POISON(start, size) ((void)(start), (void)(size))
#define TOW_UNPOISON(start, size) ((void)(start), (void)(size))
#endif

#endif
