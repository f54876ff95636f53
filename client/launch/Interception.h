// Decides whether the compilers that a program starts go through the launcher.

#ifndef PASSBLAME_CLIENT_LAUNCH_INTERCEPTION_H
#define PASSBLAME_CLIENT_LAUNCH_INTERCEPTION_H

#include <filesystem>
#include <vector>

namespace passblame {

/// The NAME=VALUE entries that make them do so. Empty if the loader cannot be
/// given the library. \p Spare is a folder in which a link to it may be made.
std::vector<std::string>
interceptionVariables(const std::filesystem::path &Spare);

/// These change our own environment, for the programs that we start.
void startIntercepting(const std::filesystem::path &Spare);
void stopIntercepting();

} // namespace passblame

#endif
