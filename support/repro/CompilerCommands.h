// The commands of a case that replays with one compiler alone, such as clang.
// Commands.cpp has those with opt and llc, and turns to these.

#ifndef PASSBLAME_SUPPORT_REPRO_COMPILERCOMMANDS_H
#define PASSBLAME_SUPPORT_REPRO_COMPILERCOMMANDS_H

#include "support/repro/ReproCase.h"

namespace passblame {

/// The folder that has the files of a link.
inline constexpr const char *LinkFolder = "link/";

/// Returns \p Option as the compiler hands it on to LLVM, with a space before
/// it.
std::string forLlvm(const ReproContext &Context, const std::string &Option);

/// Returns the compiler with its flags, and no input or output.
std::string compilerWithFlags(const ReproContext &Context);

/// As failingCommand.
std::string failingCompilation(const ReproContext &Context,
                               const ReproCase &Case, const std::string &Input);

/// LLVM drops debug info whose version it does not know, so this filter strips
/// it with no tool of LLVM's.
inline constexpr const char *DisableDebugInfo =
    R"(sed -e 's/"Debug Info Version", i32 3/"Debug Info Version", i32 0/')";

/// As codeAfter, for clang.
std::string codeAfterClang(const ReproContext &Context,
                           const std::string &More);

} // namespace passblame

#endif
