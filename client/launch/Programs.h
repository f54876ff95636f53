// Tells the programs of a build apart by their names. The intercepting library
// includes this too, so it needs no C++ library at run time.

#ifndef PASSBLAME_CLIENT_LAUNCH_PROGRAMS_H
#define PASSBLAME_CLIENT_LAUNCH_PROGRAMS_H

#include <string_view>

namespace passblame {

enum class Program {
  Other,
  Clang,
  Lld,
  Rustc,
  Gcc,
  OtherLinker,
  Ccache,
  /// It may compile in a server, or on another machine.
  Distributor,
};

/// Whether \p Path is \p Stem, perhaps with a triple before it and a version
/// after it.
inline bool isNamed(std::string_view Path, std::string_view Stem) {
  Path.remove_suffix(Path.size() - Path.find_last_not_of("-.0123456789") - 1);
  if (!Path.ends_with(Stem))
    return false;
  Path.remove_suffix(Stem.size());
  return Path.empty() || Path.back() == '/' || Path.back() == '-';
}

inline Program programAt(std::string_view Path) {
  struct Known {
    std::string_view Stem;
    Program Is;
  };
  using enum Program;
  for (auto [Stem, Is] : {Known{"clang", Clang},
                          {"clang++", Clang},
                          {"lld", Lld},
                          {"ld.lld", Lld},
                          {"rustc", Rustc},
                          {"gcc", Gcc},
                          {"g++", Gcc},
                          {"ld", OtherLinker},
                          {"ld.bfd", OtherLinker},
                          {"ld.gold", OtherLinker},
                          {"mold", OtherLinker},
                          {"ccache", Ccache},
                          {"sccache", Distributor},
                          {"distcc", Distributor},
                          {"icecc", Distributor}})
    if (isNamed(Path, Stem))
      return Is;
  return Other;
}

/// The path of passblame-launch.
inline constexpr const char *LauncherVariable = "PASSBLAME_LAUNCHER";
/// "PID PATH" of the program that the launcher has just become.
inline constexpr const char *PassedVariable = "PASSBLAME_PASSED_ON";
/// With this first argument, the launcher gets argv[0] and then the program.
inline constexpr const char *InterceptedOption = "--intercepted";

} // namespace passblame

#endif
