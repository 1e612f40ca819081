/* One statistic of one column, for each group. */
#ifndef TOW_INTEROP_QUERY_SUMMARY_H
#define TOW_INTEROP_QUERY_SUMMARY_H

#include "interop/query_result.h"
#include "interop/query_source.h"
#include "ops/codes.h"
#include "towpath/query.h"

/* The size reads no source. */
TOW_CHECKED tow_status tow_summarise(tow_call *call, const tow_codes *groups,
                                     tow_statistic statistic, const tow_source *source,
                                     tow_draft *draft);

#endif
