#ifndef PASSBLAME_CLIENT_BASE_MEMO_H
#define PASSBLAME_CLIENT_BASE_MEMO_H

#include "support/Status.h"

#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace passblame {

/// Remembers the answers that a sweep needs for file after file. Thread-safe.
class Memo {
public:
  using Answer = absl::StatusOr<std::string>;

  Answer get(const std::string &Question, const std::function<Answer()> &Find) {
    std::unique_lock Lock(Mutex);
    if (auto Found = Known.find(Question); Found != Known.end())
      return Found->second;
    Lock.unlock();
    Answer Found = Find();
    Lock.lock();
    return Known[Question] = Found;
  }

private:
  std::mutex Mutex;
  std::map<std::string, Answer> Known;
};

} // namespace passblame

#endif
