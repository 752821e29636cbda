/* A host that does what each word of its command line says, and prints what each call gave. */
#include <pthread.h>
#include <shipdiff.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    shipdiff_install *install;
    const char *patch;
    int status;
} Apply;

static pthread_t main_thread;
static pthread_barrier_t both_staging;
static shipdiff_phase cancelled_phase;
static int cancels_late;

static void print_call(const shipdiff_install *install, int status)
{
    printf("%d %d [%s] [%s]\n", status, (int)shipdiff_last_result(install),
           shipdiff_summary(install), shipdiff_message(install));
}

static void *cancel(void *install)
{
    shipdiff_cancel(install);
    return NULL;
}

static void cancel_from_afar(void *install, shipdiff_phase phase, uint64_t done, uint64_t total)
{
    if (!pthread_equal(pthread_self(), main_thread) || done > total)
        abort();
    if (cancels_late && (total == 0 || done < total))
        return;
    pthread_t thread;
    if (phase == cancelled_phase && pthread_create(&thread, NULL, cancel, install) == 0)
        pthread_join(thread, NULL);
}

static void meet_when_staging(void *has_met, shipdiff_phase phase, uint64_t done, uint64_t total)
{
    (void)done, (void)total;
    if (phase == SHIPDIFF_STAGE && (*(int *)has_met)++ == 0)
        pthread_barrier_wait(&both_staging);
}

static void *apply_beside_another(void *argument)
{
    Apply *apply = argument;
    int has_met = 0;
    shipdiff_set_progress(apply->install, meet_when_staging, &has_met);
    apply->status = shipdiff_apply(apply->install, apply->patch);
    shipdiff_set_progress(apply->install, NULL, NULL);
    return NULL;
}

static void apply_to_both(shipdiff_install *first, const char *second_folder)
{
    Apply applies[] = {{first, "patch", -1}, {shipdiff_open(second_folder), "patch", -1}};
    pthread_t thread;
    pthread_barrier_init(&both_staging, NULL, 2);
    pthread_create(&thread, NULL, apply_beside_another, &applies[1]);
    apply_beside_another(&applies[0]);
    pthread_join(thread, NULL);
    print_call(applies[0].install, applies[0].status);
    print_call(applies[1].install, applies[1].status);
    shipdiff_close(applies[1].install);
}

static void obey(shipdiff_install *install, const char *word, const char *value)
{
    if (strcmp(word, "apply") == 0) {
        print_call(install, shipdiff_apply(install, value));
    } else if (strcmp(word, "recover") == 0) {
        print_call(install, shipdiff_recover(install));
    } else if (strcmp(word, "rollback") == 0) {
        print_call(install, shipdiff_rollback(install));
    } else if (strcmp(word, "both") == 0) {
        apply_to_both(install, value);
    } else if (strcmp(word, "key") == 0) {
        shipdiff_set_key(install, value);
    } else if (strcmp(word, "key-file") == 0) {
        shipdiff_set_key_file(install, value);
    } else if (strcmp(word, "dry-run") == 0) {
        shipdiff_set_dry_run(install, !value);
    } else if (strcmp(word, "keep-backup") == 0) {
        shipdiff_set_keep_backup(install, 1);
    } else if (strcmp(word, "late") == 0) {
        cancels_late = 1;
    } else if (strcmp(word, "cancel") == 0) {
        cancelled_phase = value ? (shipdiff_phase)strtol(value, NULL, 10) : SHIPDIFF_DOWNLOAD;
        shipdiff_set_progress(install, cancel_from_afar, install);
    } else {
        abort();
    }
}

int main(int argc, char **argv)
{
    main_thread = pthread_self();
    shipdiff_install *install = shipdiff_open(argv[1]);
    for (int i = 2; i < argc; i++) {
        char *value = strchr(argv[i], '=');
        if (value)
            *value++ = '\0';
        obey(install, argv[i], value);
    }
    shipdiff_close(install);
    return 0;
}
