// Reads the command that the launcher is given, without running anything.

#ifndef PASSBLAME_CLIENT_LAUNCH_INVOCATION_H
#define PASSBLAME_CLIENT_LAUNCH_INVOCATION_H

#include "client/launch/Programs.h"
#include "proto/build.pb.h"

#include <filesystem>
#include <optional>

namespace passblame {

/// Names the output of the clang that starts a step with a temporary output.
inline constexpr const char *ProductVariable = "PASSBLAME_PRODUCT";

struct Invocation {
  /// The path to start, and the file behind its links.
  std::filesystem::path Path, RealPath;
  /// The whole of argv.
  std::vector<std::string> Arguments;
  Program Is = Program::Other;
};

/// Which program the two paths of an Invocation stand for.
Program identifyProgram(const std::filesystem::path &Path,
                        const std::filesystem::path &RealPath);

/// Returns the step that \p Command is. Nothing for a probe of the build's
/// configuration, and for a command that runs no pass in its own process. A
/// step that cannot be watched has its outcome already.
std::optional<v1::Step> readStep(const Invocation &Command);

/// The absolute path that a compiler's -o names, or else that of a.out.
std::filesystem::path outputOf(const Invocation &Command);

/// Whether a link seems to optimise.
bool isLto(const v1::Step &Link);

/// Whether any word of \p Step starts with one of \p Prefixes.
bool hasOption(const v1::Step &Step,
               std::initializer_list<std::string_view> Prefixes);

/// The word after the last \p Option, or an empty one.
std::string valueOf(const v1::Step &Step, std::string_view Option);

/// The file by which a step is known: its source, or the output of a link.
inline const std::string &pathOf(const v1::Step &Step) {
  return Step.source().empty() ? Step.output() : Step.source();
}

inline bool isFrontEndCommand(const v1::Step &Step) {
  return Step.words_size() > 1 && Step.words(1) == "-cc1";
}

} // namespace passblame

#endif
