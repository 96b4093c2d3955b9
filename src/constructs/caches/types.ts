import { definitions } from './props.generated.json';
import { Definitions } from '../../crd-gen/generate/inline';
import { typesWith } from '../../rules/types';

export const CACHE_TYPES = typesWith(definitions as Definitions);
