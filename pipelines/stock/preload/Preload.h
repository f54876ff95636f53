// What the stock engine and its preloaded library say to each other.

#ifndef PASSBLAME_PIPELINES_STOCK_PRELOAD_PRELOAD_H
#define PASSBLAME_PIPELINES_STOCK_PRELOAD_PRELOAD_H

namespace passblame::preload {

/// Its file is beside passblame-stock.
inline constexpr const char *FileName = "passblame-preload.so";

/// The engine sets these variables. The first two are switches, and the third
/// is "plain" or "debugify".
inline constexpr const char *TraceVariable = "PASSBLAME_PRELOAD_TRACE",
                            *VerifyVariable = "PASSBLAME_PRELOAD_VERIFY",
                            *TwinVariable = "PASSBLAME_PRELOAD_TWIN";

/// The library prints these lines on stderr. A compiler may never call it, so
/// they are the only proof that it has done its part.
inline constexpr const char *Prefix = "passblame-preload: ",
                            *Verifies = "passblame-preload: verifies",
                            *MadeTwin = "passblame-preload: made a twin";

} // namespace passblame::preload

#endif
