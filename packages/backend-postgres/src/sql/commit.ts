/**
 * A whole batch is one statement, so it costs one round trip, and a process that freezes holds no lock.
 *
 * It takes all its locks before it changes a run, and in one order, so two batches cannot deadlock:
 * 1. one for each tree of runs, event identity and named lock that it touches, by their numbers;
 * 2. one for all turns, if it may take or pass one, since passing a turn wakes a run in another tree.
 */
export const COMMIT: string = `
CREATE FUNCTION beat(_me text, _patience_ms integer) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO owners VALUES (_me, clock_timestamp(), _patience_ms * interval '1 millisecond')
  ON CONFLICT (id) DO UPDATE SET heartbeat_at = excluded.heartbeat_at;
END $$;

CREATE FUNCTION commit_batch(_me text, _number bigint, _patience_ms integer, _batch jsonb) RETURNS text LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan AS $$
DECLARE _needs jsonb := _batch->'needs'; _reply text; _leaving text[] := '{}'; _roots text[]; _dead record;
BEGIN
  IF current_setting('synchronous_commit') = 'off' THEN SET LOCAL synchronous_commit = on; END IF;

  -- A batch whose reply was lost is sent again, and must not take effect twice.
  INSERT INTO last_commits VALUES (_me, _number, NULL, now())
  ON CONFLICT (writer) DO UPDATE SET number = _number, made_at = now() WHERE last_commits.number < _number;
  IF NOT FOUND THEN RETURN (SELECT reply FROM last_commits WHERE writer = _me AND number = _number); END IF;

  IF _needs ? 'reaping' THEN _leaving := ARRAY(SELECT id FROM dead_owners); END IF;
  IF _needs ? 'leaving' THEN _leaving := _leaving || _me; END IF;
  _roots := ARRAY(
    SELECT root_id FROM pipeline_runs WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text(_batch->'runs'))
      || ARRAY(SELECT run_id FROM waits WHERE token = ANY (ARRAY(SELECT jsonb_array_elements_text(_batch->'tokens')))))
    UNION SELECT root_id FROM pipeline_runs WHERE owner = ANY (_leaving));
  PERFORM pg_advisory_xact_lock(key) FROM (
    SELECT DISTINCT lock_key(name) AS key
    FROM unnest(_roots || ARRAY(SELECT jsonb_array_elements_text(_batch->'names'))) name ORDER BY 1) sorted;
  IF _needs ? 'newTurn' OR (_needs ? 'transition'
    AND EXISTS (SELECT FROM pipeline_runs WHERE root_id = ANY (_roots) AND turn IS NOT NULL))
  THEN PERFORM pg_advisory_xact_lock(1400139879, 1); END IF;

  IF _needs ? 'owner' THEN PERFORM beat(_me, _patience_ms); END IF;
  IF _batch->'definitions' <> '{}' THEN
    INSERT INTO definitions SELECT * FROM jsonb_each_text(_batch->'definitions') ORDER BY 1 ON CONFLICT DO NOTHING;
  END IF;
  IF _leaving <> '{}' THEN
    FOR _dead IN SELECT * FROM dead_owners WHERE id = ANY (_leaving) AND id <> _me FOR UPDATE SKIP LOCKED LOOP
      PERFORM remove_owner(_dead.id, _dead.heartbeat_at, _roots);
    END LOOP;
  END IF;

  SELECT json_agg(line) INTO _reply FROM apply_operations(_me, _batch->'operations', _roots) line;
  UPDATE last_commits SET reply = _reply WHERE writer = _me;
  RETURN _reply;
END $$;
`;
