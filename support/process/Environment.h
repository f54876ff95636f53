#ifndef PASSBLAME_SUPPORT_PROCESS_ENVIRONMENT_H
#define PASSBLAME_SUPPORT_PROCESS_ENVIRONMENT_H

#include <string>
#include <unistd.h>
#include <vector>

namespace passblame {

/// For a program that must see none of this process's secrets: only what the
/// dynamic loader needs, and \p Variable, which has to outlive the result.
inline std::vector<char *> bareEnvironment(std::string &Variable) {
  std::vector<char *> Kept{Variable.data()};
  for (char **Entry = environ; *Entry; ++Entry)
    if (std::string_view(*Entry).starts_with("LD_LIBRARY_PATH="))
      Kept.push_back(*Entry);
  Kept.push_back(nullptr);
  return Kept;
}

} // namespace passblame

#endif
