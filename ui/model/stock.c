#include "ui/model/stock.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A folder that cannot be looked at counts, so that reading it names the cause. */
static bool has_folder(const char *root, const Platform *platform)
{
    struct stat status;
    char *path = string_format("%s/%s", root, platform->name);
    const bool present = lstat(path, &status) == 0 || errno != ENOENT;
    free(path);
    return present;
}

static bool read_platform(void *context, Work *work, Error *error)
{
    Stock *stock = context;
    return bundles_preview(&stock->request, &stock->found, work, error);
}

static void read_next(Stock *stock)
{
    for (size_t i = 0; i < stock->holdings.count; i++)
        if (stock->holdings.items[i].state == HOLDING_UNREAD) {
            stock->reading = &stock->holdings.items[i];
            stock->request.platform = stock->reading->platform;
            jobs_start(stock->jobs, &stock->job);
            return;
        }
}

static int order_changes_first(const void *left, const void *right)
{
    static const int ranks[] = {[BUNDLE_REMOVED] = 1, [BUNDLE_SAME] = 2};
    const BundleState *one = left, *other = right;
    const int order = ranks[one->change] - ranks[other->change];
    return order != 0 ? order : strcmp(one->name, other->name);
}

static void take_preview(Holding *holding, BundlePreview *found)
{
    holding->state = HOLDING_KNOWN;
    holding->preview = *found;
    *found = (BundlePreview){0};
    array_sort(&holding->preview.bundles, order_changes_first);
    for (size_t i = 0; i < holding->preview.bundles.count; i++)
        holding->counts[holding->preview.bundles.items[i].change]++;
}

static void record(void *context, const Error *error)
{
    Stock *stock = context;
    if (!error) {
        take_preview(stock->reading, &stock->found);
    } else if (error->kind != ERROR_CANCELLED) {
        stock->reading->state = HOLDING_TROUBLE;
        stock->reading->trouble = string_copy(error->message);
    }
    stock_pause(stock);
    read_next(stock);
}

static void forget(Holding *holding)
{
    bundle_preview_free(&holding->preview);
    free(holding->trouble);
    *holding = (Holding){.platform = holding->platform};
}

void stock_start(Stock *stock, Jobs *jobs, const BundleJob *request)
{
    *stock = (Stock){
        .jobs = jobs,
        .request = *request,
        .job = {.run = read_platform, .done = record, .context = stock},
    };
    size_t with_folder = 0;
    for (const Platform *platform = platforms; platform->name; platform++) {
        array_push(&stock->holdings, (Holding){.platform = platform});
        if (!has_folder(request->root, platform))
            continue;
        Holding *place = &stock->holdings.items[with_folder++];
        memmove(place + 1, place, (stock->holdings.count - with_folder) * sizeof *place);
        place->platform = platform;
    }
    stock_refresh(stock, NULL);
}

void stock_pause(Stock *stock)
{
    jobs_drop(stock->jobs, &stock->job);
    bundle_preview_free(&stock->found);
    stock->found = (BundlePreview){0};
}

void stock_refresh(Stock *stock, Holding *holding)
{
    stock_pause(stock);
    for (size_t i = 0; i < stock->holdings.count; i++) {
        Holding *each = &stock->holdings.items[i];
        if (holding && each != holding)
            continue;
        forget(each);
        if (has_folder(stock->request.root, each->platform))
            each->state = HOLDING_UNREAD;
    }
    read_next(stock);
}

void stock_free(Stock *stock)
{
    stock_pause(stock);
    for (size_t i = 0; i < stock->holdings.count; i++)
        forget(&stock->holdings.items[i]);
    array_free(&stock->holdings);
}
