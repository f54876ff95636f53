// A check on the command lines of both passblame and passblamed.

#ifndef PASSBLAME_SERVER_OPTIONVALUES_H
#define PASSBLAME_SERVER_OPTIONVALUES_H

#include <CLI/CLI.hpp>

namespace passblame {

/// CLI11 takes any word as an option's value. So after an unset shell variable
/// the next option would be lost, and might name a file. This throws instead.
inline void checkOptionValues(const CLI::App &Program,
                              const std::vector<std::string> &Words) {
  const CLI::App *Command = &Program;
  auto Find = [&](const std::string &Word) -> const CLI::Option * {
    if (!Word.starts_with('-'))
      return nullptr;
    const CLI::Option *Own = Command->get_option_no_throw(Word);
    return Own ? Own : Program.get_option_no_throw(Word);
  };
  for (size_t I = 0; I + 1 < Words.size(); ++I) {
    const std::string &Word = Words[I], &Next = Words[I + 1];
    const CLI::Option *Option = Find(Word);
    if (!Option || Option->get_items_expected_min() == 0) {
      for (const CLI::App *Named : Program.get_subcommands({}))
        if (Command == &Program && Named->get_name() == Word)
          Command = Named;
      continue;
    }
    // The value of --sbatch is an option of sbatch, so it starts with dashes.
    if (Find(Next.substr(0, Next.find('='))) ||
        (Next.starts_with("--") && Word != "--sbatch"))
      throw CLI::ArgumentMismatch(Word + " needs a value before " +
                                  Next.substr(0, Next.find('=')));
    ++I;
  }
}

} // namespace passblame

#endif
