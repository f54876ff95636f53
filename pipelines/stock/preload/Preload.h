// What the stock engine and its preloaded library say to each other.

#ifndef PASSBLAME_PIPELINES_STOCK_PRELOAD_PRELOAD_H
#define PASSBLAME_PIPELINES_STOCK_PRELOAD_PRELOAD_H

namespace passblame::preload {

/// Its file is beside passblame-stock.
inline constexpr const char *FileName = "passblame-preload.so";

/// The engine sets these variables. The first two are switches. The third is
/// "plain" or "debugify". The last, which needs the trace, is the number of the
/// execution before which the module loses its debug info.
inline constexpr const char *TraceVariable = "PASSBLAME_PRELOAD_TRACE",
                            *VerifyVariable = "PASSBLAME_PRELOAD_VERIFY",
                            *TwinVariable = "PASSBLAME_PRELOAD_TWIN",
                            *StripVariable = "PASSBLAME_PRELOAD_STRIP";

/// The library prints these lines on stderr. A compiler may never call it, so
/// they are the only proof that it has done its part.
inline constexpr const char *Prefix = "passblame-preload: ",
                            *Verifies = "passblame-preload: verifies",
                            *MakesTwin = "passblame-preload: makes a twin",
                            *MadeNoTwin = "passblame-preload: made no twin",
                            *MadeTwin = "passblame-preload: made a twin",
                            *Stripped = "passblame-preload: stripped";

/// The optimiser's trace has these too, but they do not count as executions.
inline constexpr const char *Uncounted[] = {
    "VerifierPass", "PrintModulePass", "BitcodeWriterPass",
    "ModuleInlinerWrapperPass", "DevirtSCCRepeatedPass"};

} // namespace passblame::preload

#endif
