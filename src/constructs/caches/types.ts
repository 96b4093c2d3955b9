import { definitions } from './props.generated.json';
import { Definitions } from '../../crd-gen/generate/inline';
import { SCALE_SET_RULES } from '../../rules/scale-set-rules';
import { typesWith } from '../../rules/types';

export const CACHE_TYPES = typesWith(definitions as Definitions, SCALE_SET_RULES);
