// Writes the man page and the shell completions of a program, from its options.

#ifndef PASSBLAME_SERVER_MANUALS_H
#define PASSBLAME_SERVER_MANUALS_H

namespace CLI {
class App;
} // namespace CLI

namespace passblame {

/// Adds --generate, which prints one of those and then ends as --help does.
void addGenerateOption(CLI::App &Program);

} // namespace passblame

#endif
