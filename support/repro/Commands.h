// A case as shell commands, which use stock and POSIX tools only.

#ifndef PASSBLAME_SUPPORT_REPRO_COMMANDS_H
#define PASSBLAME_SUPPORT_REPRO_COMMANDS_H

#include "support/repro/ReproCase.h"

namespace passblame {

/// Before instruction selection, machine IR only wraps the IR. This unwraps it.
inline constexpr const char *IRInMachineIR =
    R"(sed -e '1d' -e '/^\.\.\./,$d' -e 's/^  //')";

/// Makes the folder $work, which is removed when the shell ends.
inline constexpr const char *MakeWorkFolder = R"sh(work=${TMPDIR:-/tmp}/repro.$$
mkdir -m 700 "$work" || exit 2
trap 'rm -r "$work"' EXIT
)sh";

/// Returns the tool of the finding's stage with its flags.
std::string toolWithFlags(const ReproContext &Context, const ReproCase &Case);
/// The same with the case's passes.
std::string toolCommand(const ReproContext &Context, const ReproCase &Case);

/// Returns a filter that removes the debug info from the case's input.
std::string stripCommand(const ReproContext &Context, const ReproCase &Case);

/// For a variance: the command that writes the case's plainName().
std::string plainCommand(const ReproContext &Context, const ReproCase &Case);

/// clang runs declare-to-assign once for the module, and opt once for each
/// function, which moves the -opt-bisect-limit of all later passes. This puts
/// an idle pass in its place. If it returns true, run that pass beforehand.
bool numberAsClang(ReproContext &Context);

/// Returns a filter that leaves only this function in a module.
std::string extractCommand(const std::string &Function);

/// For a hang: the commands that end the tool as the finding's limits did.
std::string limitCommands(const ReproContext &Context, const ReproCase &Case);
/// Returns the commands that hold a tool to these limits.
std::string limitCommands(double Seconds, uint64_t MemoryMib);

/// Returns the command that shows the failure. \p Input is quoted already.
std::string failingCommand(const ReproContext &Context, const ReproCase &Case,
                           const std::string &Input);

/// These return filters that print their input's code, without debug info,
/// names and numbering: as it is, or after the case's passes and \p More flags.
std::string codeBefore(const ReproContext &Context, const ReproCase &Case);
std::string codeAfter(const ReproContext &Context, const ReproCase &Case,
                      const std::string &More = "");

/// Returns commands that run the case twice and compare the code. For a
/// variance, one run has debug info and the other has none. They write files
/// whose names start with \p Stem.
std::vector<std::string> comparison(const ReproContext &Context,
                                    const ReproCase &Case,
                                    const std::string &Source,
                                    const std::string &Stem);

/// Returns the commands that show the failure in the files of a reproducer.
std::string commands(const ReproContext &Context, const ReproCase &Found);

/// Returns \p Stored with commands that show the failure and need only its
/// input. The commands that its submitter has stored are never shown.
v1::Reproducer withCommands(const ReproContext &Context, v1::Reproducer Stored);

/// Returns the RUN lines of a test that fails until the bug is fixed.
std::vector<std::string> runLines(const ReproContext &Context,
                                  const ReproCase &Case);

/// For wrong code: the commands that run the counterexample, with the finding's
/// driver as the case's driverName(). Empty if running cannot show it.
std::string driverCommands(const ReproContext &Context, const ReproCase &Found);

} // namespace passblame

#endif
