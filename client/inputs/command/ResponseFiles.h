#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_RESPONSEFILES_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_RESPONSEFILES_H

#include "support/Status.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace passblame {

/// What is read from a pipe is lost to the program for which it was meant.
enum class Pipes { Read, Leave };

/// Puts the words of each @FILE that exists in \p Folder in its place, as clang
/// and lld do on Linux.
absl::StatusOr<std::vector<std::string>>
expandResponseFiles(std::span<const std::string> Command,
                    const std::filesystem::path &Folder = {},
                    Pipes How = Pipes::Read);

/// Returns the content of a response file that holds \p Words.
std::string responseFileOf(std::span<const std::string> Words);

} // namespace passblame

#endif
