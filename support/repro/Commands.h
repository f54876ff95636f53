// A case as shell commands, which use stock and POSIX tools only.

#ifndef PASSBLAME_SUPPORT_REPRO_COMMANDS_H
#define PASSBLAME_SUPPORT_REPRO_COMMANDS_H

#include "support/repro/Case.h"

namespace passblame {

/// Before instruction selection, machine IR only wraps the IR. This unwraps it.
inline constexpr const char *IRInMachineIR =
    R"(sed -e '1d' -e '/^\.\.\./,$d' -e 's/^  //')";

/// The tool of the finding's stage with its flags.
std::string toolWithFlags(const Setting &Given, const Case &Tried);
/// The same with the case's passes.
std::string toolCommand(const Setting &Given, const Case &Tried);

/// A filter that turns the case's input into its plain twin.
std::string stripCommand(const Setting &Given, const Case &Tried);

/// What to type to see the failure in \p Input, which is quoted already.
std::string failingCommand(const Setting &Given, const Case &Tried,
                           const std::string &Input);

/// Filters that print the code of their input, without debug info, names and
/// numbering: as it is, or after the case's passes and the options \p More.
std::string codeBefore(const Case &Tried);
std::string codeAfter(const Setting &Given, const Case &Tried,
                      const std::string &More = "");

/// Commands that run the case twice, for a variance once with each twin, and
/// compare the code. They write files whose names start with \p Stem.
std::vector<std::string> comparison(const Setting &Given, const Case &Tried,
                                    const std::string &Source,
                                    const std::string &Stem);

/// What to type to see the failure, in the files of a reproducer.
std::string commands(const Setting &Given, const Case &Found);

/// \p Stored with the commands that show the failure in its input alone. What
/// its submitter has put there is never shown.
v1::Reproducer withCommands(const Setting &Given, v1::Reproducer Stored);

/// The RUN lines of a test that fails until the bug is fixed.
std::vector<std::string> runLines(const Setting &Given, const Case &Tried);

} // namespace passblame

#endif
