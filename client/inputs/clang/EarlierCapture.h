#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_EARLIERCAPTURE_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_EARLIERCAPTURE_H

#include "client/inputs/Draft.h"
#include "client/inputs/clang/Driver.h"

namespace passblame {

/// Remembers, in the user's cache folder, the hashes of the module and of the
/// output that a compilation gave. While clang, the command and all that it
/// reads stay the same, a sweep then runs only the preprocessor. That has to
/// run, as a new header can hide an old one.
class EarlierCapture {
public:
  /// \p Scratch is a file that it may write.
  EarlierCapture(const Compilation &Run, const std::string &Scratch,
                 const v1::Request &Template);

  /// Returns whether \p Service still has the files, which \p Replay then
  /// names.
  bool restore(Draft &Replay, Connection &Service) const;
  /// A cache that cannot be written is no error.
  void save(const Draft &Replay) const;

private:
  /// Empty if this compilation cannot be remembered.
  std::filesystem::path File;
  std::string InputsHash;
};

} // namespace passblame

#endif
