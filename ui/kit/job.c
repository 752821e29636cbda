#include "ui/kit/job.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool jobs_open(Jobs *jobs, unsigned threads, Error *error)
{
    *jobs = (Jobs){.threads = threads};
    return pipe2(jobs->wake, O_CLOEXEC | O_NONBLOCK) == 0 ||
           error_system(error, errno, "cannot make a pipe");
}

void jobs_close(Jobs *jobs)
{
    close(jobs->wake[0]);
    close(jobs->wake[1]);
    array_free(&jobs->active);
}

static void finish(Job *job, bool ok)
{
    job->ok = ok;
    job->finished = true;
    /* A full pipe wakes the loop just as well. */
    const ssize_t sent = write(job->wake, "", 1);
    (void)sent;
}

static void *run_job(void *argument)
{
    Job *job = argument;
    finish(job, job->run(job->context, &job->work, &job->error));
    return NULL;
}

void jobs_start(Jobs *jobs, Job *job)
{
    job->work = (Work){.jobs = jobs->threads};
    job->wake = jobs->wake[1];
    job->finished = false;
    job->active = true;
    array_push(&jobs->active, job);
    const int failure = pthread_create(&job->thread, NULL, run_job, job);
    job->joined = failure != 0;
    if (failure)
        finish(job, error_system(&job->error, failure, "cannot start a thread"));
}

void job_cancel(Job *job)
{
    job->work.progress.cancelled = true;
}

static void stop(Job *job)
{
    if (!job->essential)
        job_cancel(job);
    if (!job->joined)
        pthread_join(job->thread, NULL);
    job->joined = true;
}

void jobs_drop(Jobs *jobs, Job *job)
{
    if (!job->active)
        return;
    stop(job);
    job->active = false;
    size_t kept = 0;
    for (size_t i = 0; i < jobs->active.count; i++)
        if (jobs->active.items[i] != job)
            jobs->active.items[kept++] = jobs->active.items[i];
    jobs->active.count = kept;
}

void jobs_drain(const Jobs *jobs)
{
    char bytes[64];
    while (read(jobs->wake[0], bytes, sizeof bytes) > 0)
        continue;
}

/* `done` gets a copy of the error, since it may start the job again. */
static void conclude(Jobs *jobs, Job *job)
{
    jobs_drop(jobs, job);
    const Error error = job->error;
    job->done(job->context, job->ok ? NULL : &error);
}

void jobs_reap(Jobs *jobs)
{
    jobs_drain(jobs);
    for (size_t i = 0; i < jobs->active.count;) {
        Job *job = jobs->active.items[i++];
        if (!job->finished)
            continue;
        conclude(jobs, job);
        i = 0;
    }
}

void jobs_interrupt(Jobs *jobs)
{
    for (size_t i = 0; i < jobs->active.count; i++)
        if (!jobs->active.items[i]->essential)
            stop(jobs->active.items[i]);
}

Job *jobs_find_essential(const Jobs *jobs)
{
    for (size_t i = 0; i < jobs->active.count; i++)
        if (jobs->active.items[i]->essential)
            return jobs->active.items[i];
    return NULL;
}

void jobs_complete_essential(Jobs *jobs)
{
    for (Job *job; (job = jobs_find_essential(jobs));)
        conclude(jobs, job);
}
