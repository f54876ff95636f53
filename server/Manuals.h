// The help, the man page and the shell completions, which come from the
// options.

#ifndef PASSBLAME_SERVER_MANUALS_H
#define PASSBLAME_SERVER_MANUALS_H

namespace CLI {
class App;
} // namespace CLI

namespace passblame {

/// Adds --generate, which prints the man page or completions, and then ends as
/// --help does.
void addGenerateOption(CLI::App &Program);

/// Keeps --help from wrapping the examples at its end.
void keepFootersAsTheyAre(CLI::App &Program);

} // namespace passblame

#endif
