#ifndef PASSBLAME_CLIENT_SWEEP_PLAN_H
#define PASSBLAME_CLIENT_SWEEP_PLAN_H

#include "client/inputs/ToolCommand.h"
#include "client/inputs/lit/LegacyPassFlags.h"
#include "client/sweep/Options.h"

namespace passblame {

/// Decides what a sweep runs on each input.
class Planner {
public:
  static absl::StatusOr<Planner> create(const SweepOptions &Options,
                                        Connection &To);

  /// The sweep of \p Inputs, as the service has to know it.
  v1::Sweep define(const std::vector<CorpusInput> &Inputs) const;

  /// The entries of one input, with their files uploaded. What is wrong with
  /// the input is an entry too, and no error. Thread-safe.
  absl::StatusOr<v1::EntryList> plan(const CorpusInput &Input,
                                     uint32_t Position) const;

  const PastedCommand &firstCommand() const { return Commands.front(); }

  /// Whether the user has left it to each file's name what to run.
  bool isByName() const;
  /// Whether the options leave room for the commands of a compilation database.
  bool takesCompilations() const {
    return isByName() && Options.Targets.empty();
  }

private:
  struct Llvm {
    v1::Toolchain Toolchain;
    OldFlags Translator;
  };
  class Entries;

  Planner(const SweepOptions &Options, Connection &To)
      : Options(Options), To(To) {}
  absl::Status addCommands();
  absl::Status addLlvms();
  absl::Status planCompilation(const CorpusInput::Command &Given,
                               Entries &Made) const;
  bool needsOwnStart(const std::string &Path) const;
  std::vector<PastedCommand> commandsFor(const std::string &Path) const;
  absl::Status planRunLines(const std::string &Path, const Llvm &With,
                            Entries &Made) const;

  const SweepOptions &Options;
  Connection &To;
  /// Each is crossed with the targets and the LLVMs.
  std::vector<PastedCommand> Commands;
  std::vector<Llvm> Llvms;
};

} // namespace passblame

#endif
