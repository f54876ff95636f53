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

/// A filter that leaves the instructions, and the labels of blocks.
inline constexpr const char *CodeOfAssembly =
    R"(sed -n -e 's/[[:space:]][[:space:]]*[#;@!/][/]*[[:space:]].*//' )"
    R"(-e 's/tmp[0-9][0-9]*/tmp/g' -e '/^[[:space:]][[:space:]]*[[:alpha:]{]/p' -e '/BB[0-9_]*:/p')";

/// As codeAfter, for clang. \p Filter is empty, or ends in a pipe.
std::string codeAfterClang(const ReproContext &Context, const std::string &More,
                           const std::string &Filter);

} // namespace passblame

#endif
