#include "core/os/trust_win32.h"

#include <stddef.h>
#include <string.h>
#include <winhttp.h>

#define PEM_START "-----BEGIN CERTIFICATE-----"
#define PEM_END "-----END CERTIFICATE-----"

enum {
    CERTIFICATE_BYTES = 16 << 10
};

/* One that cannot be read vouches for nothing. */
static void add_authorities(HCERTSTORE store, const char *pem)
{
    for (const char *end; (pem = strstr(pem, PEM_START)) && (end = strstr(pem, PEM_END));
         pem = end) {
        BYTE bytes[CERTIFICATE_BYTES];
        DWORD size = sizeof bytes;
        pem += strlen(PEM_START);
        if (end > pem && CryptStringToBinaryA(pem, (DWORD)(end - pem), CRYPT_STRING_BASE64, bytes,
                                              &size, NULL, NULL))
            CertAddEncodedCertificateToStore(store, X509_ASN_ENCODING, bytes, size,
                                             CERT_STORE_ADD_USE_EXISTING, NULL);
    }
}

static DWORD judge_chain(const CERT_CHAIN_CONTEXT *chain, const wchar_t *host)
{
    if (chain->TrustStatus.dwErrorStatus == CERT_TRUST_IS_NOT_TIME_VALID)
        return ERROR_WINHTTP_SECURE_CERT_DATE_INVALID;
    if (chain->TrustStatus.dwErrorStatus &
        (CERT_TRUST_IS_UNTRUSTED_ROOT | CERT_TRUST_IS_PARTIAL_CHAIN))
        return ERROR_WINHTTP_SECURE_INVALID_CA;
    SSL_EXTRA_CERT_CHAIN_POLICY_PARA server = {
        .cbSize = sizeof server, .dwAuthType = AUTHTYPE_SERVER, .pwszServerName = (wchar_t *)host};
    CERT_CHAIN_POLICY_PARA policy = {.cbSize = sizeof policy, .pvExtraPolicyPara = &server};
    CERT_CHAIN_POLICY_STATUS status = {.cbSize = sizeof status};
    if (chain->TrustStatus.dwErrorStatus != CERT_TRUST_NO_ERROR ||
        !CertVerifyCertificateChainPolicy(CERT_CHAIN_POLICY_SSL, chain, &policy, &status))
        return ERROR_WINHTTP_SECURE_INVALID_CERT;
    if (status.dwError == (DWORD)CERT_E_CN_NO_MATCH)
        return ERROR_WINHTTP_SECURE_CERT_CN_INVALID;
    return status.dwError == 0 ? 0 : ERROR_WINHTTP_SECURE_INVALID_CERT;
}

static DWORD check_with(HCERTCHAINENGINE engine, const CERT_CONTEXT *certificate,
                        const wchar_t *host)
{
    char *purpose = szOID_PKIX_KP_SERVER_AUTH;
    CERT_CHAIN_PARA wanted = {.cbSize = sizeof wanted,
                              .RequestedUsage = {USAGE_MATCH_TYPE_AND, {1, &purpose}}};
    const CERT_CHAIN_CONTEXT *chain = NULL;
    /* The certificate's own store has the intermediate ones that the server sent. */
    if (!CertGetCertificateChain(engine, certificate, NULL, certificate->hCertStore, &wanted,
                                 CERT_CHAIN_CACHE_ONLY_URL_RETRIEVAL, NULL, &chain))
        return ERROR_WINHTTP_SECURE_INVALID_CERT;
    const DWORD failure = judge_chain(chain, host);
    CertFreeCertificateChain(chain);
    return failure;
}

DWORD trust_check(const CERT_CONTEXT *certificate, const wchar_t *host, const char *pem)
{
    HCERTSTORE authorities = CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, 0, NULL);
    if (!authorities)
        return ERROR_WINHTTP_SECURE_FAILURE;
    add_authorities(authorities, pem);
    /* Windows 7 and Wine refuse the size of later versions of this structure. */
    CERT_CHAIN_ENGINE_CONFIG settings = {
        .cbSize = offsetof(CERT_CHAIN_ENGINE_CONFIG, hExclusiveTrustedPeople) + sizeof(HCERTSTORE),
        .hExclusiveRoot = authorities};
    HCERTCHAINENGINE engine = NULL;
    DWORD failure = ERROR_WINHTTP_SECURE_FAILURE;
    if (CertCreateCertificateChainEngine(&settings, &engine)) {
        failure = check_with(engine, certificate, host);
        CertFreeCertificateChainEngine(engine);
    }
    CertCloseStore(authorities, 0);
    return failure;
}
