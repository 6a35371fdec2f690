/** The second migration. An event's identity outlives its run, so that retention cannot let a duplicate through. */
export const PRUNED_EVENTS: string = `
CREATE TABLE pruned_events (
  identity_key text COLLATE "C" PRIMARY KEY,
  identity_mark text,
  run_id text NOT NULL,
  triggered_at text COLLATE "C" NOT NULL
);

CREATE FUNCTION keep_identity() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO stepgate.pruned_events VALUES (OLD.identity_key, OLD.identity_mark, OLD.id, OLD.triggered_at)
  ON CONFLICT (identity_key) DO UPDATE SET identity_mark = excluded.identity_mark, run_id = excluded.run_id,
    triggered_at = excluded.triggered_at WHERE excluded.triggered_at >= pruned_events.triggered_at;
  RETURN NULL;
END $$;

-- A cancelled run makes no duplicates, unless it was to start only once.
CREATE TRIGGER keep_identity AFTER DELETE ON pipeline_runs FOR EACH ROW
WHEN (OLD.identity_key IS NOT NULL AND (OLD.status <> 'cancelled' OR OLD.identity_mark = 'once'))
EXECUTE FUNCTION keep_identity();

ALTER FUNCTION admit RENAME TO admit_original;

CREATE FUNCTION admit(_me text, _op jsonb, _now bigint, INOUT _queued bigint, OUT _result jsonb) LANGUAGE plpgsql AS $$
DECLARE _identity jsonb := _op->'identity'; _by text;
BEGIN
  IF _identity->>'since' IS NOT NULL THEN
    -- One statement, so that a run which is being pruned is seen in one table or the other.
    _by := coalesce(
      (SELECT id FROM pipeline_runs WHERE identity_key = _identity->>'key'
        AND ((_identity->'outlivesCancel')::boolean OR status <> 'cancelled')
        AND (completed_at IS NULL OR triggered_at > _identity->>'since' OR identity_mark = _identity->>'mark')
        ORDER BY sequence + 0 DESC LIMIT 1),
      (SELECT run_id COLLATE "C" FROM pruned_events WHERE identity_key = _identity->>'key'
        AND (triggered_at > _identity->>'since' OR identity_mark = _identity->>'mark')));
    IF _by IS NOT NULL THEN _result := jsonb_build_object('outcome', 'duplicate', 'by', _by); RETURN; END IF;
    _op := _op #- '{identity,since}';
  END IF;
  SELECT * INTO _queued, _result FROM admit_original(_me, _op, _now, _queued);
END $$;
`;
