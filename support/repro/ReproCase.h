#ifndef PASSBLAME_SUPPORT_REPRO_REPROCASE_H
#define PASSBLAME_SUPPORT_REPRO_REPROCASE_H

#include "proto/job.pb.h"
#include "support/repro/StoredRequest.h"

#include <optional>
#include <vector>

namespace passblame {

/// A module and the passes to run on it, which may show a finding.
struct ReproCase {
  /// Says which passes run, and names the input.
  v1::Reproducer Spec;
  /// The content of the module, or of Source if there is one.
  std::string Input;

  // Only the cases of pages have the next four.

  /// The start of the name of each of its files.
  std::string Prefix;
  /// The file of the submitted module, if the case starts from that.
  std::string Source;
  /// The commands that make the input from Source, if that is not the input.
  std::vector<std::string> Preparation;
  /// The script has to make the input's copy without debug info.
  bool MakesPlain = false;

  /// Returns ".ll", ".bc" or ".mir", or for a source ".rs" or ".f90".
  std::string extension() const;
  /// A shell word, which needs no quotes unless it is Source.
  std::string inputName() const;
  /// The name of the input's copy without debug info.
  std::string plainName() const;
  std::string driverName() const { return Prefix + "driver.ll"; }
  std::string testName() const;
  bool isMachineIR() const { return extension() == ".mir"; }
  void setInput(std::string Content, bool IsMachineIR = false);

  /// Returns the options that choose its passes.
  std::vector<std::string> passOptions() const;
};

/// Returns a request for llc that generates code as \p Whole does.
v1::Request codegenPart(const v1::Request &Whole);

/// What all the cases of a finding share.
struct ReproContext {
  explicit ReproContext(const v1::Sighting &Seen, Consent Named = {});

  const v1::Request &request() const { return Safe.Request; }

  /// Returns each plugin's path as a shell word, after \p Option. One that the
  /// user has not named is in the folder $PLUGIN_DIR.
  std::vector<std::string> pluginWords(const std::string &Option) const;
  /// Returns the optimiser's pipeline, even for a finding in llc.
  v1::Reproducer optimizerPasses() const;

  /// Returns an option that makes the passes of \p Stored unsafe, if any does.
  std::optional<ToolOption> findUnsafe(const ReproCase &Stored) const;

  bool isVariance() const {
    return Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE;
  }
  bool isInOpt() const { return Finding.stage() == v1::TOOL_OPT; }
  /// Empty if the cases are for opt or llc.
  const std::string &compiler() const { return request().compiler(); }
  /// Whether a case's input is IR or machine IR, and not a source or a link.
  bool hasModule() const { return compiler().empty() || compiler() == "clang"; }

  Consent Allowed;
  SafeRequest Safe;
  v1::Finding Finding;
  v1::Report Report;
  /// The options for the tool of the finding's stage, except for those that
  /// choose passes or name outputs.
  std::vector<std::string> Flags;
  std::vector<v1::File> SideFiles;
  /// The passes of the request, without an input.
  v1::Reproducer Whole;
  /// Where the stock tools are.
  std::string Tools;
  /// The llvm-reduce programs to try, in order.
  std::vector<std::string> Reducers;
};

} // namespace passblame

#endif
