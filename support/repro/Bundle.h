// The files and the command that a page offers for a finding. They are written
// from what is stored, and nothing is run to try them.

#ifndef PASSBLAME_SUPPORT_REPRO_BUNDLE_H
#define PASSBLAME_SUPPORT_REPRO_BUNDLE_H

#include "proto/job.pb.h"

#include <functional>
#include <optional>

namespace passblame {

struct BundleFile {
  /// A relative path.
  std::string Name;
  /// The content is this text, and then the stored file if there is one.
  std::string Text;
  v1::File Stored;
};

struct Bundle {
  /// What repro.sh needs.
  std::vector<BundleFile> Inputs;
  /// These two are to be pasted where the inputs are. The second runs the
  /// counterexample of wrong code, and is empty for other findings.
  std::string Command, CommandThatRuns;
  std::string Script, Report;
  /// Only a reproducer that is text has a lit test.
  std::optional<BundleFile> Test;
  /// The tools that the command runs, such as "LLVM 22.1.8".
  std::string Tools;
  /// It is the reproducer that `passblame repro` has stored.
  bool IsTried = false;
  /// It needs more than modules, so its inputs have to be in a folder of their
  /// own, and have no prefix.
  bool NeedsFolder = false;
};

struct BundleSource {
  /// The report of its job may have all of that job's findings.
  const v1::Sighting &Seen;
  std::optional<v1::Reproducer> Stored;
  /// Returns at least the first MaxInlineInput + 1 bytes of a stored file.
  std::function<std::string(const v1::File &)> StartOf;
  /// Returns the folder of a toolchain's programs, if that is known here and
  /// has the version.
  std::function<std::optional<std::string>(const std::string &Toolchain,
                                           const std::string &Version)>
      FolderOf;
};

struct BundleNames {
  /// The start of each file's name.
  std::string Prefix;
  /// Where the module is, if it is not one of the bundle's files.
  std::string Module;
  /// A shell command that changes into the folder, if the bundle needs one.
  std::string Enter;
};

/// Returns nothing if the stock tools cannot show the finding.
std::optional<Bundle> makeBundle(const BundleSource &From,
                                 const BundleNames &Names);

} // namespace passblame

#endif
