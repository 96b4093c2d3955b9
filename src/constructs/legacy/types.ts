import { definitions } from './props.generated.json';
import { Definitions } from '../../crd-gen/generate/inline';
import { LEGACY_RULES } from '../../rules/legacy';
import { SCALE_SET_RULES } from '../../rules/scale-set-rules';
import { typesWith } from '../../rules/types';

/** The wire types and this folder's props, whose `proxy` is that of scale sets. */
export const LEGACY_TYPES = typesWith(definitions as Definitions, { ...SCALE_SET_RULES, ...LEGACY_RULES });
