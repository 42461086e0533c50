-- The progress of member $1. Each subject of the member's own is a topic, whatever its letter case.
with graded as (
    select id, position, topic, topic_name, level, language, started_at, review,
        score - unjudged_score as score, graded - unjudged as graded,
        case when topic = 'custom' then lower(topic_name) end as subject
    from interviews
    where member = $1 and not deleted and graded > unjudged and not (exam and summary is null)
), aged as (
    select *, row_number() over (partition by topic, subject order by position desc) as age from graded where not review
)
select json_build_object(
    'history', array(
        select h from (
            select id, position, topic, topic_name, review, started_at, score::float / graded as average
            from graded order by position desc limit 100
        ) h order by position
    ),
    'topics', array(
        select t from (
            select topic,
                min(topic_name) filter (where age = 1) as topic_name,
                min(level) filter (where age = 1) as level,
                min(language) filter (where age = 1) as language,
                count(*) as interviews,
                sum(graded) as graded,
                count(*) filter (where age <= 5) as recent_interviews,
                sum(graded) filter (where age <= 5) as recent_graded,
                (sum(score) filter (where age <= 5))::float / sum(graded) filter (where age <= 5) as average
            from aged group by topic, subject order by average, max(position) limit 100
        ) t
    ),
    'documents', (
        select json_build_object('resume', resume, 'job_description', job_description) from interviews
        where id = (select id from graded where topic = 'resume' order by position desc limit 1)
    )
)
