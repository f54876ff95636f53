#ifndef PASSBLAME_SUPPORT_REPRO_SCRIPT_H
#define PASSBLAME_SUPPORT_REPRO_SCRIPT_H

#include "support/repro/ReproCase.h"

namespace passblame {

/// Without a module, a compiler can show only that it fails.
bool canBeShown(const ReproContext &Context);

/// Returns repro.sh, which exits with 0 exactly if \p Case shows the finding.
std::string script(const ReproContext &Context, const ReproCase &Case);

/// Returns the lines of that script which show the finding, for a person to
/// paste into a subshell. They have no comments, which some shells would run.
std::string pastedScript(const ReproContext &Context, const ReproCase &Case);

/// Returns the first lines of both, which choose the tools and make the inputs.
/// \p Needed are further tools that have to be in $LLVM_BIN, if that is set.
std::string setUpCommands(const ReproContext &Context, const ReproCase &Case,
                          std::vector<std::string> Needed = {});

/// Returns the lines that exit with 2 if the shell variable \p Variable is set
/// to a folder that lacks one of \p Tools.
std::string requireTools(const char *Variable,
                         const std::vector<std::string> &Tools);

} // namespace passblame

#endif
