#include "base/sha256.h"

#include "base/alloc.h"
#include "base/diag.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>
#include <unistd.h>

static void check(bool worked)
{
	if (!worked)
		fg_die("libcrypto could not compute SHA-256");
}

static struct fg_sha256 in_hex(const unsigned char *hash, size_t digits)
{
	struct fg_sha256 out = { "" };

	for (size_t i = 0; i < digits && i < FG_SHA256_DIGITS; i++)
		out.hex[i] = "0123456789abcdef"[i % 2 ? hash[i / 2] & 15 : hash[i / 2] >> 4];
	return out;
}

struct fg_sha256 fg_sha256(const void *bytes, size_t length, size_t digits)
{
	unsigned char hash[SHA256_DIGEST_LENGTH];

	check(SHA256(bytes, length, hash));
	return in_hex(hash, digits);
}

struct fg_sha256 fg_sha256_fd(int fd, const char *path)
{
	unsigned char hash[SHA256_DIGEST_LENGTH], block[1 << 15];
	EVP_MD_CTX *context = fg_allocated(EVP_MD_CTX_new());
	ssize_t got;

	check(EVP_DigestInit(context, EVP_sha256()));
	for (off_t at = 0; (got = pread(fd, block, sizeof(block), at)) > 0; at += got)
		check(EVP_DigestUpdate(context, block, (size_t)got));
	if (got < 0)
		fg_die_errno("cannot read %s", path);
	check(EVP_DigestFinal(context, hash, NULL));
	EVP_MD_CTX_free(context);
	return in_hex(hash, FG_SHA256_DIGITS);
}

struct fg_sha256 fg_sha256_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		fg_die_errno("cannot open %s", path);
	struct fg_sha256 digest = fg_sha256_fd(fd, path);

	close(fd);
	return digest;
}

bool fg_sha256_is_file_name(const char *name, const char *suffix)
{
	return strspn(name, "0123456789abcdef") == FG_SHA256_DIGITS &&
	       !strcmp(name + FG_SHA256_DIGITS, suffix);
}
