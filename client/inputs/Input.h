// Turns what a person has into drafts of requests. Each kind of input has a
// source file in this folder, and a line in Inputs.def.

#ifndef PASSBLAME_CLIENT_INPUTS_INPUT_H
#define PASSBLAME_CLIENT_INPUTS_INPUT_H

#include "client/inputs/Draft.h"
#include "client/inputs/lit/LegacyPassFlags.h"
#include "proto/build.pb.h"

namespace passblame {

/// A command of a compilation database.
struct BuildCommand {
  std::string Folder;
  std::vector<std::string> Words;
  bool operator==(const BuildCommand &) const = default;
};

/// One thing to check: all that `check` is given, or one file of a sweep.
struct UserInput {
  enum class LtoKind { None, Thin, Full };

  /// One file, or the objects of a link. A pasted command has none.
  std::vector<std::string> Files;
  LtoKind Lto = LtoKind::None;
  /// A pasted command.
  std::optional<std::vector<std::string>> Command;
  /// The commands that a compilation database has for the file.
  std::vector<BuildCommand> BuildCommands;
  /// What a build has been seen to do with the file.
  std::vector<v1::Step> Steps;
};

/// Says how a sweep treats the files of its corpus.
struct CorpusRules {
  struct Llvm {
    v1::Toolchain Toolchain;
    /// Only lit tests need these.
    LegacyPassFlags LegacyFlags;
  };

  /// Each file is a lit test, and its RUN lines say what to run.
  bool AreLitTests = false;
  /// An opt or llc command without a module, to run in place of a pipeline.
  std::optional<Draft> Command;
  /// The LLVMs that the user has named, or else the one that is the default.
  std::vector<Llvm> Llvms;
  /// If set, it reads each input in place of the table of kinds.
  std::function<absl::StatusOr<std::vector<Draft>>(const UserInput &)> Read;
};

/// What all the inputs of one passblame command share.
struct InputContext {
  Connection &Service;
  /// The checks, the limits and all else that does not depend on the input.
  v1::Request Template;
  /// An input gets a draft for each combination of these. An empty list leaves
  /// the choice to the input.
  std::vector<std::string> Llvms, Pipelines, Targets;
  /// For the jobs.
  google::protobuf::Map<std::string, std::string> Labels;
  /// Whether to run all of a compiler's command too, so that the service can
  /// compare the output of its replay with the compiler's.
  bool ComparesReplay = true;
  /// Whether the clang beside a worker's LLVM takes the place of the pasted
  /// one.
  bool UsesOwnClang = false;
  /// Whether clang has to run for a source that is unchanged since an earlier
  /// sweep, and a job has to run although its answer is stored.
  bool NoCache = false;
  /// Only a sweep has these.
  std::optional<CorpusRules> Corpus;

  /// Whether the user has left it to each file's name what to run.
  bool choosesByFileName() const;
  /// Returns a copy of \p Originals for each of Llvms, if there are any.
  std::vector<Draft> forEachLlvm(std::vector<Draft> Originals) const;
  /// The same for each of Targets.
  std::vector<Draft> forEachTarget(std::vector<Draft> Originals) const;
};

using Drafts = absl::StatusOr<std::vector<Draft>>;

struct InputKind {
  /// It is called before the usage is checked, so there may be no file.
  bool (*Matches)(const UserInput &, const InputContext &);
  /// Returns at least one draft. It may run the user's compiler or linker. A
  /// sweep calls it from several threads, and ends at an error. So for a fault
  /// of this input alone, return Draft::unchecked.
  Drafts (*Read)(const UserInput &, const InputContext &);
  /// Whether the input itself fixes the target, as a compiler's command does.
  bool HasOwnTarget = false;
};

#define INPUT(Name) extern const InputKind Name;
#include "client/inputs/Inputs.def"
#undef INPUT

/// The file name of the program that a pasted command runs. Empty if none.
std::string programName(const UserInput &In);

const InputKind &kindOf(const UserInput &In, const InputContext &Context);

} // namespace passblame

#endif
