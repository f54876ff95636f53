#ifndef PASSBLAME_PIPELINES_STOCK_TOOLCHAIN_H
#define PASSBLAME_PIPELINES_STOCK_TOOLCHAIN_H

#include "proto/report.pb.h"
#include "support/Status.h"

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

namespace passblame {

/// The programs of one build of LLVM. Thread-safe.
class Toolchain {
public:
  /// \p Path is an install, a build tree, their bin folder, or one program.
  absl::Status open(const std::filesystem::path &Path);

  const v1::Toolchain &describe() const { return Description; }

  /// Returns the path of the program of this kind, such as "opt". Empty if
  /// there is none.
  std::string find(const std::string &Kind) const;
  /// Empty if LLVM is linked statically.
  const std::string &llvmLibrary() const { return Library; }

  /// Whether the help that a program prints for \p Question has \p Option.
  /// Versions say too little about a fork, or about LLVM between two releases.
  bool offers(const std::string &Kind, const std::string &Question,
              const std::string &Option) const;

private:
  void addSiblings(const std::filesystem::path &Folder,
                   const std::string &Suffix);

  v1::Toolchain Description;
  std::map<std::string, std::string> Programs;
  std::string Library;
  std::set<std::string> Files;
  mutable std::mutex Mutex;
  mutable std::map<std::string, std::string> Answers;
};

} // namespace passblame

#endif
