#ifndef PASSBLAME_SUPPORT_SHA256_H
#define PASSBLAME_SUPPORT_SHA256_H

#include <absl/strings/escaping.h>
#include <memory>
#include <openssl/evp.h>
#include <string>
#include <string_view>

namespace passblame {

/// The hash by which files are named.
class Sha256 {
public:
  Sha256() { EVP_DigestInit(State.get(), EVP_sha256()); }

  Sha256 &add(std::string_view Bytes) {
    EVP_DigestUpdate(State.get(), Bytes.data(), Bytes.size());
    return *this;
  }
  std::string hex() { return absl::BytesToHexString(bytes()); }
  std::string bytes() {
    std::string Hash(32, '\0');
    EVP_DigestFinal(State.get(), reinterpret_cast<unsigned char *>(Hash.data()),
                    nullptr);
    return Hash;
  }

private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX *)> State{EVP_MD_CTX_new(),
                                                            EVP_MD_CTX_free};
};

} // namespace passblame

#endif
